# Redmine 5.0. Model-labelled, from its source and from the state that executions left.
bugs:
  - what: Two requests at once make two users with one login
    # validates_uniqueness_of looks for the login, and no index is unique.
    when: '^test > redmine POST /users.json \[race'
    harm: [doubled, race]
  - what: A refused upload leaves its file
    # The file is written before the INSERT, and after_rollback runs only for a record that was saved.
    when: '^redmine > db INSERT INTO "attachments".* \[error'
    harm: [half-done]
  - what: The assignee is not told of an issue
    # Mailer.deliver_mail logs the error, and the job is not tried again.
    when: '^redmine > mail .* \[(error|reset|timeout)'
    harm: [silent-loss]
tolerated:
  - what: A request fails after its work is committed
    when: '^redmine > db (COMMIT \[reply-lost|(BEGIN|COMMIT) #\d \[(error|reset))'
    harm: [half-done]
  - what: No query has a time limit
    when: '^redmine > db .* \[timeout'
    harm: [hang]
