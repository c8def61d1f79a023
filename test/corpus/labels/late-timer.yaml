bugs:
  - what: The voucher is never sent
    when: POST /messages \[(error|reset|timeout)
    harm: [silent-loss]
