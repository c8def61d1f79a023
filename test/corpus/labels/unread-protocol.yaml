bugs:
  - what: The card is debited, though the customer gets an error and no locker
    when: GET /free
    harm: [unknown, half-done]
