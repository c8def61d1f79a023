# Vendure 3.7.3. Model-labelled, from its source and from the state that executions left.
bugs:
  - what: A charge has no payment
    # The provider is called inside the order's transaction, and nothing refunds it on a rollback.
    when: '^server > db (INSERT INTO "(payment|stock_movement|address)"|UPDATE "(payment|stock_level|address)")'
    harm: [half-done]
  - what: A charged card is called declined
    when: '^server > payments POST /charges.* \[reply-'
    harm: [half-done]
  - what: A refund is paid but not recorded
    when: '^server > (db (INSERT INTO|UPDATE) "refund"|payments POST /refunds.* \[reply-)'
    harm: [half-done]
  - what: A mail is never queued
    # Mail is queued by a listener after the commit, which only logs its errors.
    when: '^server > db queue the job .* \[(error|reset|timeout|reply-)'
    harm: [silent-loss]
  - what: Two requests at once pay or refund one order twice
    # The order and its payments are read with no lock before the provider is called.
    when: '^test > server POST .* mutation (Pay|Refund) \[race'
    harm: [doubled]
  - what: The server dies when a job of the search index cannot be queued
    # The search plugin's listener returns a promise that nobody awaits.
    when: '^server > db queue the job update-search-index.* \[(error|reset|reply-)'
    harm: [silent-loss, crash]
tolerated:
  - what: Other requests at once both pass a check, and both write
    when: '^test > server POST .* \[race'
    harm: [doubled, race]
  - what: A commit succeeds, but the customer gets an error and no mail
    # Events are published only once the commit has been acknowledged.
    when: '^server > db COMMIT.* \[reply-'
    harm: [half-done]
  - what: A job that is delivered twice sends its mail twice
    when: '^db > worker deliver the job send-email'
    harm: [doubled]
