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
