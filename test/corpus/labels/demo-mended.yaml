tolerated:
  - what: An unpaid intent is left at the provider
    when: POST /payment_intents \[reply-lost|confirm \[(error|reset|timeout)
    harm: [half-done]
  - what: The checkout is complete, but the gateway does not hear so
    when: POST /checkout \[reply-lost
    harm: [half-done]
  - what: A mail is never sent
    when: MAIL .* \[(error|reset|timeout)
    harm: [silent-loss]
  - what: The text may have been lost, and is not sent again
    when: POST /messages \[(reset|timeout)
    harm: [silent-loss]
