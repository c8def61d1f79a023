bugs:
  - what: The repair is booked with no van
    when: GET /free-van|update jobs.* \[(error|reset|timeout)
    harm: [silent-loss, wrong-reply]
tolerated:
  - what: The repair is stored, but not acknowledged
    when: insert into jobs.* \[reply-lost
    harm: [half-done]
