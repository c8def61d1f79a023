production:
  adapter: postgresql
  host: db
  database: tracker
  username: tracker
  password: tracker-db-password
