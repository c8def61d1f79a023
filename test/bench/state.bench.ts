// What reading and restoring add to one execution of a test with one request, on a Compose stack.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Redis } from 'ioredis';
import { MongoClient } from 'mongodb';
import { createConnection } from 'mysql2/promise';
import { Client } from 'pg';
import { startComposeStack } from '../../compose';
import { findStore } from '../../state';
import { composeOptions, projectOf } from '../support/compose';
import { type Figure, median } from './rounds';

const TABLES = Array.from({ length: 30 }, (_, index) => `table_${index}`);
const ROWS = 10_000;
const NOTE = 'An ordinary row holds about this much text, with a name and an address in it.';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

function sqlPeer(run, end, serial) {
  return {
    end,
    async add(table, count) {
      await run(`CREATE TABLE IF NOT EXISTS ${table} (id ${serial} PRIMARY KEY, note text)`);
      await run(`INSERT INTO ${table} (note) VALUES ${Array(count).fill(`('${NOTE}')`).join()}`);
    },
  };
}

const STORES = {
  PostgreSQL: {
    targetMs: 100,
    db: { image: 'postgres:15', ports: ['5432'], environment: { POSTGRES_PASSWORD: 'bench' } },
    async connect(address) {
      const client = new Client(`postgres://postgres:bench@${address}`);
      await client.connect();
      return sqlPeer(client.query.bind(client), () => client.end(), 'serial');
    },
  },
  MySQL: {
    targetMs: 500,
    db: {
      image: 'mysql:8',
      ports: ['3306'],
      environment: { MYSQL_ROOT_PASSWORD: 'bench', MYSQL_DATABASE: 'app' },
    },
    async connect(address) {
      const uri = `mysql://root:bench@${address}/app`;
      const client = await createConnection({ uri, allowPublicKeyRetrieval: true });
      return sqlPeer(client.query.bind(client), () => client.end(), 'int AUTO_INCREMENT');
    },
  },
  MongoDB: {
    targetMs: 500,
    db: { image: 'mongo:8', ports: ['27017'] },
    async connect(address) {
      const client = await MongoClient.connect(`mongodb://${address}/app`);
      const documents = (length) => Array.from({ length }, () => ({ note: NOTE }));
      const add = (table, count) => client.db().collection(table).insertMany(documents(count));
      return { add, end: () => client.close() };
    },
  },
  Redis: {
    targetMs: 500,
    db: { image: 'redis:7', ports: ['6379'] },
    async connect(address) {
      const client = new Redis(address);
      let next = 0;
      const pairs = (table, length) => Array.from({ length }, () => [`${table}:${next++}`, NOTE]);
      const add = (table, count) => client.mset(pairs(table, count).flat());
      return { add, end: () => client.disconnect() };
    },
  },
};

/** A restore, and a look before the request, at its reply and at the end. It writes to two tables. */
async function execute(store, app): Promise<number> {
  let ms = 0;
  const timed = async (work) => {
    const startedAt = performance.now();
    const result = await work();
    ms += performance.now() - startedAt;
    return result;
  };
  await timed(() => store.diff());
  for (const table of TABLES.slice(0, 2)) await app.add(table, 1);
  if ((await timed(() => store.diff())).length !== 2) throw new Error('A change was missed.');
  await timed(() => store.diff());
  await timed(() => store.restore());
  return ms;
}

async function measure(store, app, moreRows: number) {
  for (const table of TABLES) await app.add(table, Math.ceil(moreRows / TABLES.length));
  await store.snapshot();
  const times = [];
  for (let round = 0; round < Number(process.env.BENCH_ROUNDS ?? 7); round++) {
    times.push(await execute(store, app));
  }
  collect();
  return { ms: median(times), mib: process.memoryUsage().heapUsed / 2 ** 20 };
}

async function figuresOf(name, { db, connect, targetMs }): Promise<Figure[]> {
  const user = { image: 'node:24-slim', command: 'sleep 9999', depends_on: ['db'] };
  const root = projectOf({ 'compose.yaml': JSON.stringify({ services: { db, user } }) });
  const stack = await startComposeStack(composeOptions(root));
  try {
    const found = await Promise.all((await stack.storeSites(() => true)).map(findStore));
    const { store } = found.find((one) => one?.type === 'store');
    const app = await connect(new URL(stack.env.HECKLER_URL_DB).host);
    const small = await measure(store, app, ROWS);
    const large = await measure(store, app, 9 * ROWS);
    await Promise.all([app.end(), store.close()]);
    return [
      {
        measure: `${name}, 10,000 rows`,
        value: `${small.ms.toFixed(0)} ms`,
        target: `at most ${targetMs} ms`,
        met: small.ms <= targetMs,
      },
      {
        measure: `${name}, 100,000 rows`,
        value: `${large.ms.toFixed(0)} ms`,
        target: 'at most ten times that',
        met: large.ms <= 10 * small.ms,
      },
      {
        measure: `${name}, the controller's heap at each size`,
        value: `${small.mib.toFixed(1)} and ${large.mib.toFixed(1)} MiB`,
        target: 'within a tenth',
        met: large.mib <= 1.1 * small.mib,
      },
    ];
  } finally {
    await stack.stop();
  }
}

export default async function state(): Promise<Figure[]> {
  const figures = [];
  for (const [name, store] of Object.entries(STORES))
    figures.push(...(await figuresOf(name, store)));
  return figures;
}
