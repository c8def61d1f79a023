set -e
# The `directus` command is this one, after it has asked the npm registry for a newer version.
directus='node node_modules/@directus/api/dist/cli/run.js'
mkdir -p extensions
$directus bootstrap
node project/schema.mjs
exec $directus start
