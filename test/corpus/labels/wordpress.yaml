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
  - what: Two requests at once store one comment twice
    # wp_allow_comment looks for a duplicate, and the insert follows with no lock.
    when: '^test > wordpress POST /wp-comments-post.php \[race'
    harm: [doubled, race]
  - what: Two requests at once make two tags of one name
    # wp_insert_term checks the name and then inserts, and no index is unique.
    when: '^test > wordpress POST .*/wp/v2/tags.* \[race'
    harm: [doubled, race]
tolerated:
  - what: Two posts at once get one slug
    # wp_unique_post_slug looks for the slug, and no index is unique.
    when: '^test > wordpress POST .*/wp/v2/posts.* \[race'
    harm: [race]
  - what: Another row is stored twice
    when: '^wordpress > db INSERT INTO `wp_(postmeta|usermeta|terms)`.* \[reply-lost'
    harm: [doubled]
  - what: A tag is refused but stored, whole or in part
    # The term and its taxonomy are two statements with no transaction.
    when: '^wordpress > db INSERT INTO `wp_term_taxonomy`'
    harm: [half-done]
  - what: A login seems to succeed, but leads back to its form
    # WP_User_Meta_Session_Tokens does not look at what update_user_meta returns.
    when: '^wordpress > db INSERT INTO `wp_usermeta`.* \[error'
    harm: [wrong-reply]
  - what: A comment is stored, but its writer waits for as long as the mail server does
    # wp_mail runs inside the request, and PHPMailer waits five minutes.
    when: '^wordpress > mail .* \[timeout'
    harm: [half-done]
  - what: A statement that hangs is waited for without end
    when: '^wordpress > db .* \[timeout'
    harm: [hang]
