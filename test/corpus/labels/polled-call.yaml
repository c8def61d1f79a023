bugs:
  - what: The quote leaves out the postage
    when: GET /tariff
    harm: [wrong-reply]
