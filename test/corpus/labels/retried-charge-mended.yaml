tolerated:
  - what: The bank answers after the shop has given up, and has charged the card
    when: ^bank > redis .* \[timeout
    harm: [half-done, unknown, doubled]
