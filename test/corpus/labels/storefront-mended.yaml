# This is the accepted behaviour of examples/storefront/BUGS.md.
tolerated:
  - what: A write succeeds, but the request answers 503
    when: ^web > (mongo (insert|update)|redis queue the job).* \[reply-lost
    harm: [half-done]
  - what: A checkout that fails before the charge leaves a pending order
    when: ^web > redis queue the job orders/fulfil \[error
    harm: [half-done]
  - what: A checkout that fails after the charge is still shipped
    when: ^web > mongo update orders \[error
    harm: [half-done]
