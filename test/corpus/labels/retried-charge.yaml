bugs:
  - what: The card is charged twice
    when: ^shop > bank POST /charges \[(reply-lost|reply-error|duplicate)
    # The bank's two replies have different ids.
    harm: [doubled]
