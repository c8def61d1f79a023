bugs:
  - what: The card is charged twice
    when: ^shop > bank POST /charges \[(reply-lost|reply-error|duplicate)
    # The bank's two replies have different ids.
    harm: [doubled]
tolerated:
  - what: The bank answers after the shop has given up, and has charged the card
    when: ^bank > redis .* \[timeout
    harm: [half-done, unknown, doubled]
