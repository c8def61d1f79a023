bugs:
  - what: No deposit is asked for
    when: GET /deposit
    harm: [wrong-reply, not-healed]
    orBlindSpot: GET /deposit
