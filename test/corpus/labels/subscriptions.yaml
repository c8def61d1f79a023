# The bugs and the accepted behaviour are those of examples/subscriptions/BUGS.md.
bugs:
  - what: An invoice is charged twice
    when: ^worker > (stripe POST /v1/payment_intents.* \[reply-|mysql UPDATE (invoices|subscriptions))
    harm: [doubled]
  - what: A subscription is never activated
    when: ^web > rabbitmq queue the job .*collect_invoice.* \[error
    harm: [silent-loss]
  - what: A repeated webhook adds credits twice
    when: ^stripe > web POST /webhooks/stripe.* \[(duplicate|reply-).* in .*credits
    harm: [doubled]
  - what: A promo code is used up without its credits
    when: ^web > mysql UPDATE users.* in .*promo
    harm: [half-done]
  - what: A cancellation loses its refund
    when: ^web > (stripe POST /v1/refunds|mysql UPDATE invoices)
    harm: [half-done]
tolerated:
  - what: A mail is sent again after a failure between its acceptance and the commit
    when: ^worker > (mail MAIL.* \[reply-lost|mysql (UPDATE emails|COMMIT))
    harm: [doubled]
  - what: A commit succeeds, but the request answers 503
    when: ^web > mysql COMMIT.* \[reply-lost
    harm: [half-done]
