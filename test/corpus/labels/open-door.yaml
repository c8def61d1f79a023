bugs:
  - what: A visitor reads the payroll
    when: GET /permission
    harm: [wrong-reply]
