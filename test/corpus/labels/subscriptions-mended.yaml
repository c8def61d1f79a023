# This is the accepted behaviour of examples/subscriptions/BUGS.md.
tolerated:
  - what: A mail is sent again after a failure between its acceptance and the commit
    when: ^worker > (mail MAIL.* \[reply-lost|mysql (UPDATE emails|COMMIT))
    harm: [doubled]
  - what: A commit succeeds, but the request answers 503
    when: ^web > mysql COMMIT.* \[reply-lost
    harm: [half-done]
