<?php
const DB_HOST = 'db';
const DB_NAME = 'site';
const DB_USER = 'site';
const DB_PASSWORD = 'site-db-password';
const DB_CHARSET = 'utf8mb4';

const WP_HOME = 'http://127.0.0.1:22110';
const WP_SITEURL = WP_HOME;
const WP_ENVIRONMENT_TYPE = 'local';

// Scheduled work and updates would call wordpress.org.
const DISABLE_WP_CRON = true;
const AUTOMATIC_UPDATER_DISABLED = true;
const WP_HTTP_BLOCK_EXTERNAL = true;

foreach (['AUTH', 'SECURE_AUTH', 'LOGGED_IN', 'NONCE'] as $use) {
    define($use . '_KEY', "a key for $use in tests");
    define($use . '_SALT', "a salt for $use in tests");
}

// WordPress looks up a commenter's host name, which takes ten seconds where no name server answers.
$_SERVER['REMOTE_ADDR'] = '127.0.0.1';
