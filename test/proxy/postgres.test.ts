import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { withRollbacks } from '../../controller/analysis/interpret/rollbacks';
import { READ_WORDS } from '../../proxy/protocols/postgres/functions';
import { scratch } from '../support/heckler';
import { kept } from '../support/kept';
import { CALLEE, expectTransparent, proxied, resplit } from '../support/proxied';
import { describeWith } from '../support/requires';
import { essence, testFaults, uniqueName } from './ordered/contract';
import { output, runPython } from './ordered/programs';
import { postgresProgram, startPostgres } from './ordered/servers';

const PASSWORD = 'hunter2';
const address = (port) => `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/postgres`;
const plain = (port) => `${address(port)}?sslmode=disable`;
const codeOf = (error) => (error.severity ? error.code : 'cut');
const outcome = (query) => query.then(() => 'success', codeOf);

const clients = [];
async function open(port, options) {
  const client = new Client({ connectionString: address(port), ...options }).on('error', () => {});
  await client.connect();
  clients.push(client);
  return client;
}

/** pg sends a query with a name by the extended protocol, and one without by the simple. */
const PROTOCOLS = {
  simple: (text) => text,
  extended: (text) => ({ text, name: text.slice(0, 63) }),
};

describeWith([postgresProgram('initdb'), 'openssl'], 'PostgreSQL', () => {
  let server;
  let direct;
  beforeAll(async () => {
    server = await startPostgres(PASSWORD);
    direct = await open(server.port);
    await direct.query(`CREATE TABLE orders (name text, password text);
      CREATE TABLE seats (name text UNIQUE DEFERRABLE INITIALLY DEFERRED)`);
  });
  afterEach(() => Promise.all(clients.splice(1).map((client) => client.end())));
  afterAll(() => direct.end().then(server.stop));

  const insert = (name) => `INSERT INTO orders VALUES ('${name}')`;
  const timesDone = async (name) =>
    (await direct.query('SELECT FROM orders WHERE name = $1', [name])).rowCount;
  const armed = async (fault, operation, settings) => {
    const stack = await proxied(server.port);
    await stack.arm({ fault, protocol: 'postgres', operation, ...settings });
    return stack;
  };

  test('a COMMIT belongs to its transaction, though a health check has made it noise', async () => {
    const stack = await armed(undefined, '.*', { noise: [{ operation: 'BEGIN|COMMIT' }] });
    const client = await open(stack.port);
    for (const text of [insert(uniqueName()), 'SELECT 1', 'TABLE seats']) {
      for (const step of ['BEGIN', text, 'COMMIT']) await client.query(step);
    }
    expect((await stack.disarm()).calls).toMatchObject([
      { operation: 'INSERT INTO orders VALUES (?)', write: true },
      { operation: 'COMMIT', write: true },
      { operation: 'TABLE seats', write: false },
      { operation: 'COMMIT', write: false },
    ]);
  });

  describe.each(Object.entries(PROTOCOLS))('faults in the %s protocol', (_, form) => {
    testFaults({
      protocol: 'postgres',
      port: () => server.port,
      operation: 'INSERT .*',
      async connect(port) {
        const client = await open(port);
        return {
          write: (name) => outcome(client.query(form(insert(name)))),
          close: () => client.end(),
        };
      },
      timesDone,
      codes: ['53000', '40001'],
      success: 'OK',
    });

    test.each([
      ['error', 'BEGIN', ['53000', 'success', 'success', 'success'], 1],
      ['reply-error', 'BEGIN', ['53000', 'success', 'success', 'success'], 1],
      ['error', 'INSERT .*', ['success', '53000', '25P02', 'success'], 0],
      ['reply-error', 'INSERT .*', ['success', '53000', '25P02', 'success'], 0],
      ['error', 'COMMIT', ['success', 'success', 'success', '53000'], 0],
      ['reply-error', 'COMMIT', ['success', 'success', 'success', '53000'], 1],
    ])('%s on %s leaves the state that a real error would', async (fault, sql, seen, times) => {
      const client = await open((await armed(fault, sql)).port);
      const name = uniqueName();
      const results = [];
      for (const text of ['BEGIN', insert(name), 'TABLE seats', 'COMMIT']) {
        results.push(await outcome(client.query(form(text))));
      }
      expect(results).toEqual(seen);
      expect(await outcome(client.query('SAVEPOINT outside'))).toBe('25P01');
      expect(await timesDone(name)).toBe(times);
    });

    test.each([
      ['reply-lost', 1],
      ['reset', 0],
    ])('%s on COMMIT commits %i times', async (fault, times) => {
      const client = await open((await armed(fault, 'COMMIT')).port);
      const name = uniqueName();
      await client.query(`BEGIN; ${insert(name)}`);
      expect(await outcome(client.query(form('COMMIT')))).toBe('cut');
      expect(await timesDone(name)).toBe(times);
    });

    test('an error at commit is the reply of the statement that caused it', async () => {
      const stack = await armed();
      const client = await open(stack.port);
      const twice = form(`INSERT INTO seats VALUES ('A1'), ('A1')`);
      expect(await outcome(client.query(twice))).toBe('23505');
      expect(await stack.recorded()).toMatchObject([
        { operation: 'INSERT INTO seats VALUES (?)', reply: { result: '23505' } },
      ]);
    });

    test.each([
      ['delay:1', 50_000],
      ['truncate', 'cut'],
      ['reply-error', '53000'],
    ])('%s applies to a reply that is too long to keep', async (fault, seen) => {
      const client = await open((await armed(fault, 'SELECT .*')).port);
      const query = client.query(form('SELECT * FROM generate_series(1, 50000)'));
      expect(await query.then(({ rows }) => rows.length, codeOf)).toBe(seen);
    });
  });

  test.each([
    ['COMMIT', [], undefined],
    ['ROLLBACK', [], undefined],
    ['COMMIT', ['SELECT 1 / 0 FROM orders'], undefined],
    ['COMMIT', [], 'reset'],
    ['COMMIT', [], 'reply-lost'],
  ])('a write before %s after %j under %s is marked if it was undone', async (end, more, fault) => {
    const stack = await armed(fault, 'COMMIT');
    const client = await open(stack.port);
    const name = uniqueName();
    for (const step of ['BEGIN', insert(name), ...more, end]) await outcome(client.query(step));
    const calls = withRollbacks((await stack.disarm()).calls);
    expect(calls[1].rolledBack ?? false).toBe((await timesDone(name)) === 0);
    if (more.length > 0) expect(calls.at(-1).reply).toMatchObject({ class: 'client-error' });
  });

  test('the server knows no function that a read may call to have side effects', async () => {
    const { rows } = await direct.query(
      "SELECT DISTINCT proname FROM pg_proc WHERE provolatile = 'v' AND proname = ANY($1) ORDER BY 1",
      [[...READ_WORDS]],
    );
    // These are volatile only in that their results vary.
    expect(rows.map(({ proname }) => proname).join(' ')).toBe(
      'clock_timestamp gen_random_uuid pg_is_in_recovery random',
    );
  });

  test('a rarer built-in makes no write', async () => {
    const stack = await armed(undefined, '.*');
    const client = await open(stack.port);
    const query = 'SELECT json_build_array(name) FROM orders';
    for (const step of ['BEGIN', query, 'COMMIT']) await client.query(step);
    const { calls } = await stack.disarm();
    expect(calls.map((call) => call.write)).toEqual([false, false, false]);
  });

  test('binary parameters show as values, and a long query keeps its table', async () => {
    const stack = await armed(undefined, '.*');
    const client = await open(stack.port);
    const columns = Array.from({ length: 80 }, (_, at) => `orders.name AS name_${at}`);
    const text = `SELECT ${columns.join()} FROM orders LIMIT $1`;
    // pg takes this one option both for the parameters' types and for the results' parsers.
    const types = Object.assign([23], { getTypeParser: () => String });
    await client.query({ text, values: [Buffer.of(0, 0, 1, 1)], types });
    const [call] = (await stack.disarm()).calls;
    expect(call.operation).toBe('SELECT … FROM orders LIMIT ?');
    expect(JSON.parse(call.request.body).params.map(Number)).toEqual([257]);
  });

  test('a fault does not fire on a statement that the server rejects before running it', async () => {
    const stack = await armed('error', 'SELECT .*');
    const client = await open(stack.port);
    expect(await outcome(client.query('SELECT * FROM absent WHERE id = $1', [1]))).toBe('42P01');
    expect(await outcome(client.query('TABLE seats'))).toBe('success');
    expect(await stack.disarm()).toMatchObject({
      fired: [],
      calls: [{ reply: { result: '42P01' } }, {}],
    });
  });

  test('an error that ends sessions ends this one', async () => {
    const client = await open((await armed('error:57P01', 'TABLE .*')).port);
    await expect(client.query('TABLE seats')).rejects.toMatchObject({ severity: 'FATAL' });
    expect(await outcome(client.query('TABLE seats'))).toBe('cut');
  });

  test.each([
    ['reply-error', '53000'],
    ['reply-lost', 'cut'],
  ])('%s lands on a portal that is read with Flush', async (fault, seen) => {
    const client = await open((await armed(fault, 'SELECT .*')).port);
    const query = client.query({ text: 'SELECT * FROM generate_series(1, 9)', rows: 2 });
    expect(await outcome(query)).toBe(seen);
  });

  test('pg: the same results, and calls without pings or secrets', async () => {
    const workload = async (port) => {
      const client = await open(port);
      const notices = [];
      client.on('notification', ({ payload }) => notices.push(payload));
      const results = [];
      for (const query of [
        'SELECT 1',
        '',
        "SET timezone = 'UTC'",
        "LISTEN news; NOTIFY news, 'hello'",
        {
          text: 'INSERT INTO orders (name, password) VALUES ($1, $2) RETURNING *',
          values: ['Zoë', PASSWORD],
        },
        { text: 'SELECT n FROM generate_series(1, 5) n', rows: 2 },
        { text: 'SELECT $1::text AS long, 1 / 1', values: ['x'.repeat(300_000)] },
        'SELECT 1 / 0',
      ]) {
        results.push(await client.query(query).then(({ rows }) => rows, codeOf));
      }
      await client.end();
      return [results, notices];
    };
    const { calls, tally } = await expectTransparent(server.port, workload);
    expect(calls.map(({ operation, write, reply }) => [operation, write, reply.result])).toEqual([
      ['LISTEN news; NOTIFY news, ?', true, 'OK'],
      ['deliver a message on news', false, 'TAKEN'],
      ['INSERT INTO orders (name, password) VALUES (?, ?) RETURNING *', true, 'OK'],
      ['SELECT n FROM generate_series(?, ?) n', false, 'OK'],
      ['SELECT ?::text AS long, ? / ?', false, 'OK'],
      ['SELECT ? / ?', false, '22012'],
    ]);
    expect(JSON.parse(calls[2].request.body).params).toEqual(['Zoë', '[redacted]']);
    expect(JSON.parse(calls[2].reply.body)).toEqual({
      command: 'INSERT 0 1',
      rows: [{ name: 'Zoë', password: '[redacted]' }],
    });
    expect(JSON.stringify(calls.map(kept))).not.toContain(PASSWORD);
    expect(tally.blindSpots).toEqual([]);
  });

  test.each([1, 2, 3])('faults land alike however the bytes are split (seed %i)', async (seed) => {
    const stack = await proxied(await resplit(server.port, seed));
    await stack.arm({ fault: 'reply-error', protocol: 'postgres', operation: 'INSERT .*' });
    const client = await open(await resplit(stack.port, seed));
    const name = uniqueName();
    const query = () => outcome(client.query(PROTOCOLS.extended(insert(name))));
    expect([await query(), await query(), await timesDone(name)]).toEqual(['53000', 'success', 2]);
  });

  test('TLS goes ahead, and is listed', async () => {
    const { calls, tally } = await expectTransparent(server.port, async (port) => {
      const client = await open(port, { ssl: { rejectUnauthorized: false } });
      const sql = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
      expect((await client.query(sql)).rows).toEqual([{ ssl: true }]);
    });
    expect([calls, tally.blindSpots]).toMatchObject([[], [{ reason: 'TLS' }]]);
  });

  test('a session under TLS can still be cut, once its dependency is opted in', async () => {
    const stack = await proxied(server.port);
    const client = await open(stack.port, { ssl: { rejectUnauthorized: false } });
    await stack.arm({ fault: 'reset', protocol: 'tcp', opaque: [CALLEE] });
    const name = uniqueName();
    expect([await outcome(client.query(insert(name))), await timesDone(name)]).toEqual(['cut', 0]);
  });

  describeWith(['python:psycopg2'], 'psycopg2', () => {
    const session = (body) => `
import io, threading, psycopg2
db = psycopg2.connect(host='127.0.0.1', port=port, user='postgres', password='${PASSWORD}', sslmode='disable')
cursor = db.cursor()
def attempt(step):
    try: step(); print('success', db.get_transaction_status())
    except psycopg2.Error as error: print(error.pgcode or 'cut', db.get_transaction_status())
def cancelled(sql):
    done = threading.Event()
    def cancel():
        while not done.wait(0.05): db.cancel()
    threading.Thread(target=cancel).start()
    attempt(lambda: cursor.execute(sql))
    done.set()
${body}`;

    test('has the same transactions, COPY and cancellation', async () => {
      const source = session(`
cursor.execute('CREATE TEMP TABLE lines (line text)')
cursor.copy_from(io.StringIO('a line\\n' * 50000), 'lines')
out = io.StringIO()
cursor.copy_to(out, 'lines')
print(len(out.getvalue()))
cancelled('SELECT pg_sleep(600)')`);
      const { result, calls } = await expectTransparent(server.port, (port) =>
        runPython(source, port),
      );
      expect(result).toBe('350000\n57014 3\n');
      expect(calls.map(({ reply }) => reply.result)).toEqual(['OK', 'OK', 'OK', 'OK', '57014']);
    });

    test.each([
      ['error', '53000 0\n', 0],
      ['reply-error', '53000 0\n', 1],
      ['reply-lost', 'cut 4\n', 1],
    ])('sees %s on COPY', async (fault, seen, times) => {
      const name = uniqueName();
      const source = session(`
db.autocommit = True
attempt(lambda: cursor.copy_from(io.StringIO('${name}'), 'orders', columns=['name']))`);
      expect(await runPython(source, (await armed(fault, 'COPY .*')).port)).toBe(seen);
      expect(await timesDone(name)).toBe(times);
    });

    test('ends a hold by cancelling', async () => {
      const stack = await armed('timeout', 'TABLE .*', { holdLimitMs: 600_000 });
      await runPython(session("db.autocommit = True\ncancelled('TABLE seats')"), stack.port);
      expect(await stack.recorded()).toMatchObject([{ ending: 'abandoned' }]);
    });
  });

  describeWith([postgresProgram('pgbench')], 'pgbench', () => {
    const pgbench = (port, ...args) => output(postgresProgram('pgbench'), ...args, plain(port));
    const script = (...lines) => {
      const file = join(scratch(), 'script.sql');
      writeFileSync(file, lines.join('\n'));
      return file;
    };
    beforeAll(async () => pgbench((await armed()).port, '-i', '-I', 'dtGp'));

    test.each(['simple', 'extended', 'prepared'])('runs alike in %s mode', async (mode) => {
      const { calls } = await expectTransparent(server.port, async (port) => {
        await direct.query('TRUNCATE pgbench_history');
        await pgbench(port, '-n', '-M', mode, '-c', 2, '-t', 20, '--random-seed', 1);
        return (await direct.query('SELECT count(*), sum(delta) FROM pgbench_history')).rows;
      });
      const update = 'UPDATE pgbench_tellers SET tbalance = tbalance + ? WHERE tid = ?';
      const updates = essence(calls).filter(([operation]) => operation === update);
      expect(updates.map(([, , result]) => result)).toEqual(Array(40).fill('OK'));
    });

    test.each([
      ['delay:1', 3],
      ['error', 0],
      ['reset', 0],
      ['reply-lost', 3],
      ['reply-error', 3],
    ])('%s in the middle of a pipeline leaves %i rows', async (fault, times) => {
      const name = uniqueName();
      const file = script('\\startpipeline', ...Array(3).fill(`${insert(name)};`), '\\endpipeline');
      const stack = await armed(fault, 'INSERT .*', { occurrence: 2 });
      const run = pgbench(stack.port, '-n', '-M', 'extended', '-t', 1, '-f', file);
      expect(
        await run.then(
          () => 0,
          ({ code }) => code,
        ),
      ).toBe(fault === 'delay:1' ? 0 : 2);
      expect((await stack.disarm()).fired).toEqual(['faulted']);
      expect(await timesDone(name)).toBe(times);
    });
  });
});
