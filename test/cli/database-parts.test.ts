// What a database holds besides rows, read and put back on real servers.
import { readFile } from 'node:fs/promises';
import { createConnection } from 'mysql2/promise';
import { Client } from 'pg';
import { findStore } from '../../state';
import { TooLarge } from '../../state/tracking/limits';
import { startMariadb, startPostgres } from '../proxy/ordered/servers';
import { describeWith } from '../support/requires';

const siteAt = (port, url, fields) => ({
  ...{ service: 'db', port, address: { host: '127.0.0.1', port }, env: {}, command: [] },
  clientEnvs: [{ DATABASE_URL: url }],
  readFile: (path) => readFile(path, 'utf8'),
  whyShared: async () => null,
  ...fields,
});

const tablesIn = (changes) => changes.map(({ table }) => table).sort();

describeWith(['psql'], 'PostgreSQL', () => {
  let server, app, store, url;
  const site = (fields = {}) => siteAt(server.port, url, { programs: ['postgres'], ...fields });
  const rows = async (sql) => (await app.query({ text: sql, rowMode: 'array' })).rows;
  const seed = async (sql) => {
    await app.query(sql);
    await store.snapshot();
  };
  beforeAll(async () => {
    server = await startPostgres('secret');
    url = `postgres://postgres:secret@127.0.0.1:${server.port}/postgres`;
    await (app = new Client(url)).connect();
    ({ store } = await findStore(site()));
  });
  beforeEach(() => app.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public'));
  afterAll(async () => {
    await Promise.all([app.end(), store.close()]);
    await server.stop();
  });

  test('what a request creates is named, and dropped so that it can be created again', async () => {
    await seed('CREATE TABLE tenants (name text)');
    const create = `
      CREATE SCHEMA "North"; CREATE TABLE "North".staff (id serial PRIMARY KEY);
      INSERT INTO "North".staff DEFAULT VALUES;
      CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (a int); CREATE SEQUENCE tickets;
      CREATE FUNCTION one(n int) RETURNS int AS 'SELECT 1' LANGUAGE sql;
      CREATE TABLE exports (id int GENERATED ALWAYS AS IDENTITY UNIQUE, mood mood);
      CREATE INDEX by_name ON tenants (name)`;
    for (let round = 0; round < 2; round++) {
      await app.query(create);
      await app.query('CREATE DATABASE south');
      const expected = ['North.staff', 'database south', 'schema North', 'table exports'];
      expect(tablesIn(await store.diff())).toEqual(expected);
      await store.restore();
      expect(store.hasNewTables).toBe(false);
    }
  });

  test('new tables can be kept, and are then emptied', async () => {
    await seed('SELECT');
    await app.query('CREATE TABLE late AS SELECT 1 AS n');
    await store.restore({ keepsNewTables: true });
    expect(await rows('TABLE late')).toEqual([]);
  });

  test('a materialised view is put back as it was: stale, or not yet filled', async () => {
    await seed(`
      CREATE TABLE votes (n int);
      CREATE MATERIALIZED VIEW tally AS SELECT count(*)::int AS n FROM votes;
      CREATE UNIQUE INDEX ON tally (n);
      CREATE MATERIALIZED VIEW later AS TABLE votes WITH NO DATA;
      INSERT INTO votes VALUES (1)`);
    for (const manner of ['', 'CONCURRENTLY']) {
      await app.query(`REFRESH MATERIALIZED VIEW ${manner} tally; REFRESH MATERIALIZED VIEW later`);
      expect(tablesIn(await store.diff())).toEqual(['later', 'tally']);
      await store.restore();
      expect(await rows('TABLE tally')).toEqual([[0]]);
      await expect(rows('TABLE later')).rejects.toThrow('has not been populated');
      await expect(rows('DELETE FROM tally')).rejects.toThrow('cannot change materialized view');
    }
  });

  test("partitions and chunks bear their table's name, and a child with more columns its own", async () => {
    await seed(`
      CREATE SCHEMA IF NOT EXISTS parts;
      CREATE TABLE visits (day int) PARTITION BY RANGE (day);
      CREATE TABLE parts.early PARTITION OF visits DEFAULT;
      CREATE TABLE readings (n int); CREATE TABLE parts.chunk_1 () INHERITS (readings);
      CREATE TABLE alarms (level int) INHERITS (readings)`);
    await app.query(`INSERT INTO visits VALUES (1); INSERT INTO parts.chunk_1 VALUES (1);
      INSERT INTO alarms VALUES (1, 2)`);
    expect(tablesIn(await store.diff())).toEqual(['alarms', 'readings', 'visits']);
  });

  test('a sequence that hands out blocks of ids runs on, and any other is set back', async () => {
    await seed('CREATE SEQUENCE blocks INCREMENT 50; CREATE SEQUENCE singles');
    const draw = `SELECT nextval('blocks')::int, nextval('singles')::int`;
    await rows(draw);
    await store.restore();
    expect(await rows(draw)).toEqual([[51, 1]]);
  });

  test("a heartbeat is not turned back, but a request's change of a time is", async () => {
    await seed(`
      CREATE TABLE workers (id int PRIMARY KEY, seen timestamptz, tick bigint, jobs int);
      INSERT INTO workers SELECT n, now(), extract(epoch FROM now()), 0 FROM generate_series(1, 2) n;
      CREATE TABLE logins AS TABLE workers; ALTER TABLE logins ADD PRIMARY KEY (id)`);
    const beat = (table) =>
      `UPDATE ${table} SET seen = seen + '1 s', tick = tick + 1, jobs = id - 1`;
    const ticks = (table) => rows(`SELECT tick::float8 FROM ${table} ORDER BY id`);
    const [[start]] = await ticks('workers');
    for (const beats of [1, 2]) {
      await app.query(`${beat('workers')}; ${beat('logins')}`);
      await store.restore({ isUnprompted: ({ table }) => table === 'workers' });
      expect(await ticks('workers')).toEqual([[start + beats], [start]]);
      expect(await ticks('logins')).toEqual([[start], [start]]);
    }
  });

  test('an open transaction and a lock are found, and a reader and a leader are not', async () => {
    await seed('CREATE TABLE seats (n int); SELECT pg_advisory_lock(1)');
    await app.query('BEGIN; TABLE seats');
    expect(await store.holds.unusual()).toEqual([]);
    await app.query('INSERT INTO seats VALUES (1); SELECT pg_advisory_lock(-42)');
    expect(await store.holds.unusual()).toEqual(['open transaction on seats', 'lock -42']);
    await expect(store.restore()).rejects.toThrow('kept its open transaction on seats');
    await app.query('ROLLBACK; SELECT pg_advisory_unlock_all()');
    await store.restore();
  });

  test('no sequence of writes to a large table is missed, and each is undone', async () => {
    await seed(`CREATE TABLE stock (id int PRIMARY KEY, n int);
      INSERT INTO stock SELECT n, 0 FROM generate_series(1, 2500) n`);
    const slow = new Client(url);
    await slow.connect();
    const steps = [
      ['UPDATE stock SET n = 1 WHERE id IN (7, 2400)', 2],
      ['DELETE FROM stock WHERE id = 8; INSERT INTO stock VALUES (9000, 0)', 2],
      ['UPDATE stock SET id = -id WHERE id = 1500', 2],
      ['SAVEPOINT s; DELETE FROM stock WHERE id = 7; RELEASE s', 1],
      ['UPDATE stock SET n = n + 1 WHERE id BETWEEN 100 AND 1299', 1200],
    ];
    for (const [sql, count] of [...steps, ...steps]) {
      // It commits after a look, and after a later transaction has.
      await slow.query(`BEGIN; ${sql}`);
      await app.query('SELECT txid_current()');
      expect(await store.diff()).toEqual([]);
      await slow.query('COMMIT');
      await app.query('VACUUM FREEZE stock');
      expect(await store.diff()).toHaveLength(count);
      await store.restore();
      const sums = await rows('SELECT count(*)::int, sum(id)::int, sum(n)::int FROM stock');
      expect(sums).toEqual([[2500, 3126250, 0]]);
    }
    await slow.end();
  });

  test('rows that are small only because they are compressed are refused unread', async () => {
    await app.query(`CREATE TABLE pages AS SELECT repeat('x', 3000000) AS text;
      INSERT INTO pages SELECT text FROM pages, generate_series(1, 99)`);
    await expect(store.snapshot()).rejects.toThrow(TooLarge);
  });

  test('a server under another name is found, if its own files are in the service', async () => {
    const renamed = { programs: ['.postgres-wrapp'], declaredPort: 5432 };
    const found = await findStore(site(renamed));
    expect(found.type).toBe('store');
    await found.store.close();
    expect(await findStore(site({ ...renamed, readFile: async () => '' }))).toBeNull();
  });
});

describeWith(['/usr/sbin/mariadbd'], 'MariaDB', () => {
  test('a new table is named and dropped, and an open transaction is found', async () => {
    const { stop, ...login } = await startMariadb('GRANT PROCESS ON *.* TO app@`127.0.0.1`;');
    const app = await createConnection({ ...login, host: '127.0.0.1', multipleStatements: true });
    const url = `mysql://app:${login.password}@db/app`;
    const { store } = await findStore(
      siteAt(login.port, url, { programs: ['other'], declaredPort: 3306 }),
    );
    try {
      await app.query('CREATE TABLE seats (n int)');
      await store.snapshot();
      for (let round = 0; round < 2; round++) {
        await app.query('CREATE TABLE exports (n int); CREATE VIEW free AS SELECT * FROM seats');
        expect(tablesIn(await store.diff())).toEqual(['table exports', 'view free']);
        await store.restore();
      }
      await app.query('BEGIN; INSERT INTO seats VALUES (1); DO SLEEP(0.2)');
      // The server replies first, and only then stops listing the query as running.
      await app.ping();
      expect(await store.holds.unusual()).toEqual(['open transaction']);
    } finally {
      await Promise.all([app.end(), store.close()]);
      await stop();
    }
  });
});
