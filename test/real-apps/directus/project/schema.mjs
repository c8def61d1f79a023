// Directus serves any table that it finds in its database.
import pg from 'pg';

const client = new pg.Client(process.env.DB_CONNECTION_STRING);
await client.connect();
await client.query(`
  CREATE TABLE IF NOT EXISTS articles (
    id serial PRIMARY KEY,
    title text NOT NULL,
    status text NOT NULL DEFAULT 'draft'
  )`);
await client.end();
