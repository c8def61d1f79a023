# The bugs are those of examples/storefront/BUGS.md.
bugs:
  - what: A payment has no order
    when: ^web > mongo insert orders \[(error|reset|timeout)
    harm: [half-done]
  - what: A paid order is never shipped
    when: ^web > redis queue the job orders/fulfil \[(error|reset|timeout)
    harm: [silent-loss]
  - what: An order is shipped twice
    when: ^worker > (shipping POST /shipments \[reply-|mongo update orders \[(error|reset|timeout))
    harm: [doubled]
  - what: Loyalty points are lost
    when: ^worker > mongo update users \[(error|reset|timeout)
    harm: [silent-loss]
  - what: A failed refund is recorded as made
    when: ^worker > payments POST /refunds \[error
    harm: [silent-loss]
tolerated:
  - what: A write succeeds, but the request answers 503
    when: ^web > (mongo insert|redis queue the job).* \[reply-lost
    harm: [half-done]
  - what: The order is marked as rewarded, though the worker does not hear so and adds no points
    when: ^worker > mongo update orders.* \[reply-lost
    harm: [silent-loss]
