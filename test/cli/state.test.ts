import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startRedis } from '../proxy/ordered/servers';
import { scratch } from '../support/heckler';
import { failSecondWrites, localLedger } from '../support/ledger';
import { describeWith } from '../support/requires';

const filesWith = (text, root) =>
  spawnSync('grep', ['-rl', text, '.heckler', 'heckler'], { cwd: root, encoding: 'utf8' }).stdout;

describeWith(['psql', '/usr/sbin/pgbouncer'], 'the rest of a database', () => {
  test('a schema that a request leaves is named, and dropped in place', async () => {
    const run = await failSecondWrites(localLedger('postgres'), ['tenant']);
    expect(run.harms).toEqual(['half-done']);
    expect(run.executions[1].sentence).toContain('schema north');
    expect(run.stderr).not.toMatch(/recreat|Starting the stack again/i);
  });

  test('a transaction that is never rolled back is no clean failure', async () => {
    const run = await failSecondWrites(localLedger('postgres'), ['careless']);
    expect(run.harms).not.toContain('clean-failure');
    expect(run.executions[1].sentence).toContain('open transaction');
  });

  test('behind PgBouncer, the server is read, and each statement is one call', async () => {
    const root = localLedger('postgres', { pooled: true });
    const run = await failSecondWrites(root, ['plain', 'atomic']);
    expect(run).toMatchObject({ harms: ['clean-failure', 'half-done'], basis: 'stores' });
    expect(run.executions[0].calls.filter(({ from }) => from === 'pooler')).toEqual([]);
    expect(run.questions.filter(({ kind }) => kind === 'blind-spot')).toEqual([]);
    expect(run.said).not.toMatch(/recreated|not read|speaks like/);
  });
});

describeWith(['psql', '/usr/sbin/mariadbd', 'redis-server'], 'stores, with no set-up', () => {
  test.each(['postgres', 'mariadb'])(
    'on %s, an error on the second write is half done, and clean inside a transaction',
    async (store) => {
      const root = localLedger(store);
      const run = await failSecondWrites(root, ['plain', 'atomic']);
      expect(run).toMatchObject({ harms: ['clean-failure', 'half-done'], basis: 'stores' });
      const halfDone = run.executions.find(({ harm }) => harm === 'half-done');
      expect(halfDone.sentence).toContain('leaving account, but no entry');
      expect(halfDone.calls.filter(({ operation }) => operation === 'ROLLBACK')).toEqual([]);
      expect(run.said).not.toMatch(/recreated|not restored|left alone|not read|No observations/);
      expect(filesWith('hunter2', root)).toBe('');
    },
  );

  test('a test that empties the tables on its own connection hides nothing', async () => {
    const env = { CLEANS_UP: '1' };
    const run = await failSecondWrites(localLedger('postgres'), ['plain'], { env });
    expect(run.harms).toEqual(['half-done']);
  });

  test('tables that are made long after the port opens are part of what is restored', async () => {
    const root = localLedger('postgres', { env: { TABLES_AFTER_MS: 2000 } });
    const run = await failSecondWrites(root, ['plain']);
    expect(run.harms).toEqual(['half-done']);
    expect(run.said).not.toContain('recreated');
  });

  test('so are rows that come late, with no table to announce them', async () => {
    const root = localLedger('redis', { env: { TABLES_AFTER_MS: 2000 } });
    const run = await failSecondWrites(root, ['plain']);
    expect(run.harms).toEqual(['half-done']);
    expect(run.said).not.toContain('recreated');
  });

  test('sequences run on for an app that remembers ids', async () => {
    const root = localLedger('postgres', { env: { REMEMBERS: 'ids' } });
    const run = await failSecondWrites(root, ['plain']);
    expect(run.harms).toEqual(['half-done']);
    expect(run.said).not.toContain('recreated');
  });

  test('where restoring is not enough, the stack is recreated, and that is said', async () => {
    const root = localLedger('redis', { env: { REMEMBERS: 'emails' } });
    const run = await failSecondWrites(root, ['plain']);
    expect(run.harms).toEqual(['half-done']);
    expect(run.said).toContain('The stack is recreated before each execution, because the healthy');
  });

  test.each([['--no-restore'], ['--reset', 'true']])('%s replaces restoring', async (...flags) => {
    const run = await failSecondWrites(localLedger('redis'), ['plain'], { flags });
    expect(run.error.code).toBe('leaked-state');
  });

  test('bookkeeping that remains is no half-done work', async () => {
    const root = localLedger('redis', { config: { bookkeeping: { 'accounts:*': true } } });
    expect((await failSecondWrites(root, ['plain'])).harms).toEqual(['clean-failure']);
  });

  test("a store in the developer's own folder is refused, and with consent never put back", async () => {
    const cwd = scratch();
    mkdirSync(join(cwd, 'appendonlydir'));
    const command = 'exec redis-server --port $PORT --bind 127.0.0.1 --appendonly yes';
    const root = localLedger('redis', { db: { command, cwd } });
    const refused = await failSecondWrites(root, ['plain']);
    expect(refused).toMatchObject({ error: { code: 'outside-store' } });
    expect(refused.error.next).toContain('--allow-outside db');
    const run = await failSecondWrites(root, ['plain'], { flags: ['--allow-outside', 'db'] });
    expect(run.error.code).toBe('leaked-state');
    expect(run.stderr).toMatch(
      /db is not restored between executions, because its data in .* older/,
    );
  });

  test('a store that is too large is listed, and its calls still show the harm', async () => {
    const fill = `for n = 1, 250001 do redis.call('SET', n, n) end`;
    const serve = 'redis-server --port $PORT --bind 127.0.0.1 --save ""';
    const command = `${serve} & until redis-cli -p $PORT eval "${fill}" 0; do sleep 0.1; done; wait`;
    const run = await failSecondWrites(localLedger('redis', { db: { command } }), ['fresh']);
    expect(run.said).toContain('The store in db is not read: it holds more than 250,000 rows');
    expect(run).toMatchObject({ harms: ['half-done'], basis: 'writes' });
  });

  test('a store behind a tunnel needs consent, gets nothing from Heckler, and is listed', async () => {
    const outside = await startRedis();
    const ask = (...args) => String(execFileSync('redis-cli', ['-p', `${outside.port}`, ...args]));
    try {
      const tunnel = `require('net').createServer((client) => client.on('error', () => {})
        .pipe(require('net').connect(${outside.port}, '127.0.0.1')).pipe(client)).listen(process.env.PORT)`;
      const root = localLedger('redis', { db: { command: ['node', '-e', tunnel] } });
      const refused = await failSecondWrites(root, ['fresh']);
      expect(refused).toMatchObject({ error: { code: 'outside-host' } });
      const flags = ['--allow-outside', `127.0.0.1:${outside.port}`];
      expect(refused.error.next).toContain(flags.join(' '));
      const run = await failSecondWrites(root, ['fresh'], { flags });
      expect(run.said).toContain('db speaks like a store, but runs no server');
      expect(ask('info', 'commandstats')).not.toMatch(/cmdstat_(eval|del|echo|multi)/);
    } finally {
      await outside.stop();
    }
  });
});
