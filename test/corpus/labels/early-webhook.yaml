bugs:
  - what: The partner is told of a listing that was rolled back
    when: commit \[(error|reset|timeout)|POST /webhooks \[reply-lost
    harm: [half-done]
tolerated:
  - what: The commit succeeds, but is not acknowledged
    when: commit \[reply-lost
    harm: [half-done]
