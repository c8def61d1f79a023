set -e
# Redmine loads only the gems that its Gemfile names, and leaves the choice of a server to the site.
echo "gem 'puma'" >Gemfile.local
SCHEMA=/dev/null bundle exec rake db:migrate
bundle exec rails runner /tracker/seed.rb
exec bundle exec puma --port 3000
