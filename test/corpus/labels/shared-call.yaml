bugs:
  - what: The student pays the full fare
    when: POST /lookups .* in .*a student pays less
    harm: [wrong-reply, silent-loss]
