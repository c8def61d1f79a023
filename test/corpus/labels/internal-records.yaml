tolerated:
  - what: Every later command waits behind the one that is held
    when: ^shop > redis .* \[timeout
    harm: [hang]
