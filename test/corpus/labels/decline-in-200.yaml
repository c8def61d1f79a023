bugs:
  - what: The card is charged, but the customer is told that it was declined
    when: POST /charges \[reply-lost
    harm: [half-done]
  - what: The card is charged, and no payment is stored
    when: insert into payments.* \[(error|reset|timeout)
    harm: [half-done]
tolerated:
  - what: The payment is stored, but not acknowledged
    when: insert into payments.* \[reply-lost
    harm: [half-done]
