# Directus 11.17. Model-labelled, from its source and from the state that executions left.
bugs:
  - what: An invitation is never sent
    # The mail is sent after the reply, and its failure is only logged.
    when: '^directus > mail .* \[(error|reset|timeout)'
    harm: [silent-loss]
  - what: A failed upload leaves a record with no file
    # Only a failure to store the file is cleaned up after, and not one of the update that follows.
    when: '^directus > db update "directus_files" .* \[(error|reset)'
    harm: [half-done]
  - what: An invitation is accepted twice
    # The user's status is read and then updated, with no lock. Two requests at once show it without Heckler.
    when: '^test > directus POST /users/invite/accept \[race'
    harm: [race]
tolerated:
  - what: A commit succeeds, but the customer gets an error and what follows the commit is not done
    when: '^directus > db COMMIT.* \[reply-lost'
    harm: [half-done]
  - what: A statement that hangs is waited for without end
    when: '^directus > db .* \[timeout'
    harm: [hang]
