// For each store: how an app talks to it, what it starts with, and what a careless app does to it.
import { Redis } from 'ioredis';
import { Binary, Decimal128, Double, Long, MongoClient, ObjectId } from 'mongodb';
import { createConnection } from 'mysql2/promise';
import { Client } from 'pg';
import { findStore } from '../../../state';

/** A server in a container as a site of the stack, with the container's own processes and ports. */
export async function siteOf(server, port, fields = {}) {
  const listing = await server.container.exec(['sh', '-c', 'cat /proc/[0-9]*/comm']);
  return {
    service: 'db',
    port,
    address: { host: server.host, port: server.port },
    env: {},
    command: [],
    clientEnvs: [{ DATABASE_URL: server.url }],
    programs: listing.stdout.split('\n'),
    readFile: () => Promise.reject(new Error('no such file')),
    whyShared: async () => null,
    ...fields,
  };
}

export async function watch(site) {
  const found = await findStore(await site);
  if (found?.type !== 'store') throw new Error(`No store: ${JSON.stringify(found)}`);
  await found.store.snapshot();
  return found.store;
}

const digest = expect.stringMatching(/^sha256:[\da-f]{32}$/);
const ID = '65f1c0ffee65f1c0ffee65f1';

export const PEERS = {
  postgres: {
    port: 5432,
    async connect({ url }) {
      const client = new Client(url);
      await client.connect();
      return { run: (sql) => client.query(sql), end: () => client.end() };
    },
    seed: `
      CREATE TABLE users (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text UNIQUE,
        big bigint, price numeric, at timestamptz, doc jsonb, empty jsonb, photo bytea, tags int[],
        ok bool, loud text GENERATED ALWAYS AS (upper(name)) STORED);
      CREATE TABLE "odd ""notes""" (user_id bigint REFERENCES users ON DELETE CASCADE, body text);
      INSERT INTO users (name, big, price, at, doc, empty, photo, tags, ok) VALUES ('o''neil\\',
        9007199254740993, 10.50, '2026-01-31 10:30+01', '{"n": 9007199254740993}', 'null', '\\x00ff', '{1,2}', true);
      INSERT INTO "odd ""notes""" VALUES (1, 'same'), (1, 'same');`,
    first: {
      ...{ id: 1, name: "o'neil\\", big: '9007199254740993', price: '10.50', empty: null },
      ...{ at: '2026-01-31T09:30:00Z', doc: { n: '9007199254740993' }, photo: digest },
      ...{ tags: [1, 2], ok: true, loud: "O'NEIL\\" },
    },
    change: `UPDATE users SET price = 11`,
    havoc: `DELETE FROM "odd ""notes""" WHERE ctid = (SELECT min(ctid) FROM "odd ""notes""");
      TRUNCATE users CASCADE; INSERT INTO users (name) VALUES ('o''neil\\'), ('new');
      INSERT INTO "odd ""notes""" SELECT max(id), NULL FROM users`,
    dump: async ({ run }) =>
      (await run(`SELECT u::text FROM users u UNION ALL SELECT n::text FROM "odd ""notes""" n`))
        .rows,
    nextId: async ({ run }) =>
      Number((await run(`INSERT INTO users (name) VALUES ('next') RETURNING id`)).rows[0].id),
    flood: `INSERT INTO users (name) SELECT n FROM generate_series(1, 10001) n`,
    unflood: `DELETE FROM users WHERE id > 1`,
    lock: `BEGIN; UPDATE users SET price = 12`,
  },

  mysql: {
    port: 3306,
    async connect({ url }) {
      const client = await createConnection({
        uri: url,
        multipleStatements: true,
        allowPublicKeyRetrieval: true,
      });
      return { run: async (sql) => (await client.query(sql))[0], end: () => client.end() };
    },
    seed: `
      CREATE TABLE users (id int AUTO_INCREMENT PRIMARY KEY, name varchar(20) UNIQUE, big bigint,
        price decimal(6, 2), at datetime(3), doc json, photo blob, share float, flags bit(9),
        loud varchar(20) AS (upper(name)) STORED) CHARACTER SET utf8mb4;
      CREATE TABLE \`odd.notes\` (user_id int, body text,
        FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
      INSERT INTO users (name, big, price, at, doc, photo, share, flags) VALUES ('o''neil😀?',
        9007199254740993, 10.50, '2026-01-31 09:30:00.5', '{"n": 1}', x'00ff', 0.1234567, 257);
      INSERT INTO \`odd.notes\` VALUES (1, 'same'), (1, 'same');`,
    first: {
      ...{ id: 1, name: "o'neil😀?", big: '9007199254740993', price: '10.50', doc: { n: 1 } },
      ...{ at: '2026-01-31T09:30:00.500Z', photo: digest, share: 0.1234567, flags: 257 },
      loud: "O'NEIL😀?",
    },
    change: `UPDATE users SET doc = '{"n": 2}'`,
    havoc: `DELETE FROM users; INSERT INTO users (name) VALUES ('o''neil😀?'), ('new');
      INSERT INTO \`odd.notes\` SELECT max(id), NULL FROM users`,
    dump: ({ run }) =>
      run('SELECT *, share + 0e0, CAST(big AS CHAR) FROM users; SELECT * FROM `odd.notes`'),
    nextId: async ({ run }) => (await run(`INSERT INTO users (name) VALUES ('next')`)).insertId,
    flood: `SET cte_max_recursion_depth = 20000; INSERT INTO users (name)
      WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n <= 10000) SELECT n FROM s`,
    unflood: `DELETE FROM users WHERE id > 1`,
    lock: `BEGIN; UPDATE users SET price = 12`,
  },

  mongo: {
    port: 27017,
    async connect({ url }) {
      const client = await MongoClient.connect(url);
      return { run: (work) => work(client.db()), end: () => client.close() };
    },
    seed: (db) =>
      db.collection('users').insertOne({
        ...{
          _id: new ObjectId(ID),
          big: Long.fromString('9007199254740993'),
          whole: new Double(2),
        },
        ...{ price: new Decimal128('10.50'), at: new Date('2026-01-31T09:30Z') },
        ...{ photo: new Binary(Buffer.of(0, 255)), doc: { tags: [1, null] } },
      }),
    first: {
      ...{ _id: ID, big: '9007199254740993', whole: 2, price: '10.50', photo: digest },
      ...{ at: '2026-01-31T09:30:00.000Z', doc: { tags: [1, null] } },
    },
    change: (db) => db.collection('users').updateOne({}, { $inc: { whole: 0.5 } }),
    havoc: async (db) => {
      await db.collection('users').drop();
      await db.collection('orders').insertMany([{ _id: { a: 1 } }, { _id: 'text' }]);
    },
    dump: ({ run }) =>
      run(
        async (db) =>
          (await db.command({ dbHash: 1 })).collections.users +
          (await db.collection('orders').countDocuments()),
      ),
    flood: (db) => db.collection('users').insertMany(Array.from({ length: 10001 }, () => ({}))),
    unflood: (db) => db.collection('users').deleteMany({}),
  },

  redis: {
    port: 6379,
    async connect({ url }) {
      const client = new Redis(url, { retryStrategy: null });
      return { run: (work) => work(client), end: () => client.disconnect() };
    },
    seed: (redis) =>
      redis
        .multi()
        .hset('users', { name: 'Zoë\n', doc: '{"n": 1}', photo: Buffer.of(0, 255) })
        .pexpireat('users', Date.UTC(2100, 0))
        .set(Buffer.of(255, 34), '')
        .rpush('list', 'a', 'b', 'a')
        .sadd('set', 'x', 'y')
        .zadd('ranks', 1.5, 'a', '+inf', 'b')
        .xadd('log', '1-1', 'event', 'made')
        .xgroup('CREATE', 'log', 'readers', '0')
        .exec(),
    first: {
      key: 'users',
      value: { name: 'Zoë\n', doc: { n: 1 }, photo: digest },
      expiresAt: '2100-01-01T00:00:00.000Z',
    },
    change: (redis) => redis.hset('users', 'name', 'Ann'),
    havoc: (redis) =>
      redis.multi().flushall().set('list', 'x').select(3).set('far', 'y').select(0).exec(),
    dump: ({ run }) =>
      run((redis) =>
        redis
          .multi()
          .hgetallBuffer('users')
          .pexpiretime('users')
          .get(Buffer.of(255, 34))
          .lrange('list', 0, -1)
          .sort('set', 'ALPHA')
          .zrange('ranks', 0, -1, 'WITHSCORES')
          .xinfo('GROUPS', 'log')
          .dbsize()
          .select(3)
          .dbsize()
          .select(0)
          .exec(),
      ),
    flood: (redis) => redis.eval(`for n = 1, 10001 do redis.call('SET', n, n) end`, 0),
    unflood: (redis) => redis.flushall(),
  },
};
