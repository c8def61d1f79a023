bugs:
  - what: The student pays the full fare
    when: GET /discount .* in .*students pay less
    harm: [wrong-reply, silent-loss]
