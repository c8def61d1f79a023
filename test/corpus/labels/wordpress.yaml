# WordPress 6.1. Model-labelled, from its source and from the state that executions left.
bugs:
  - what: A comment or a post is stored twice
    # When the server has "gone away", wpdb connects again and repeats the statement.
    when: '^wordpress > db INSERT INTO `?wp_(comments|posts)\b.* \[reply-lost'
    harm: [doubled]
  - what: A refused upload leaves its file
    when: '^wordpress > db INSERT INTO `?wp_posts\b.* \[error.* in .*uploads a picture'
    harm: [half-done]
  - what: The moderator is not told of a comment
    when: '^wordpress > mail .* \[(error|reset|timeout)'
    harm: [silent-loss]
  - what: A post loses its category or its tag
    when: '^wordpress > db INSERT INTO `?wp_term_relationships\b.* \[error'
    harm: [silent-loss, half-done]
tolerated:
  - what: Another row is stored twice
    when: '^wordpress > db INSERT INTO `wp_(postmeta|usermeta|terms)`.* \[reply-lost'
    harm: [doubled]
  - what: A tag is refused but stored, whole or in part
    # The term and its taxonomy are two statements with no transaction.
    when: '^wordpress > db INSERT INTO `wp_term_taxonomy`'
    harm: [half-done]
