// What MySQL and MariaDB must both do. Each suite supplies a real server.
import { Readable } from 'node:stream';
import { createConnection } from 'mysql2/promise';
import { withRollbacks } from '../../../controller/analysis/interpret/rollbacks';
import { kept } from '../../support/kept';
import { expectTransparent, proxied, resplit } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { testFaults, uniqueName } from '../ordered/contract';
import { runPython } from '../ordered/programs';

const SECRET = 'hunter2';
const codeOf = (error) => (error.sqlState ? String(error.errno) : 'cut');
const outcome = (query) => query.then(() => 'success', codeOf);
const insert = (name) => `INSERT INTO orders (name) VALUES ('${name}')`;

/** Returns the suite's tools, for the tests that only one server has. */
export function testSessions(server) {
  const clients = [];
  let direct;

  async function open(port, options) {
    const { user, password, database } = server();
    const login = {
      host: '127.0.0.1',
      port,
      user,
      password,
      database,
      allowPublicKeyRetrieval: true,
    };
    const client = await createConnection({ ...login, ...options });
    clients.push(client.on('error', () => {}));
    return client;
  }
  const timesDone = async (name) =>
    (await direct.execute('SELECT 1 FROM orders WHERE name = ?', [name]))[0].length;
  async function armed(fault, operation, settings) {
    const stack = await proxied(server().port);
    await stack.arm({ fault, protocol: 'mysql', operation, ...settings });
    return stack;
  }

  beforeAll(async () => {
    direct = await open(server().port, { multipleStatements: true });
    await direct.query(`CREATE TABLE orders (name varchar(80), password text);
      CREATE TABLE seats (name varchar(80) UNIQUE);
      CREATE TABLE digits (n int);
      INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)`);
    await direct.query('CREATE PROCEDURE twice() BEGIN SELECT 1 AS a; SELECT 2 AS b; END');
  });
  afterEach(() => clients.splice(1).forEach((client) => client.destroy()));
  afterAll(() => direct.destroy());

  describe.each(['query', 'execute'])('faults on %s', (method) => {
    testFaults({
      protocol: 'mysql',
      port: () => server().port,
      operation: 'INSERT .*',
      async connect(port) {
        const client = await open(port);
        return {
          write: (name) => outcome(client[method]('INSERT INTO orders (name) VALUES (?)', [name])),
          close: () => client.destroy(),
        };
      },
      timesDone,
      codes: ['1041', '1213'],
      success: 'OK',
    });

    test.each([
      ['delay:1', 100_000],
      ['truncate', 'cut'],
      ['reply-error', '1041'],
    ])('%s applies to a reply that is too long to keep', async (fault, seen) => {
      const client = await open((await armed(fault, 'SELECT .*')).port);
      const sql = 'SELECT a.n FROM digits a, digits b, digits c, digits d, digits e';
      expect(await client[method](sql).then(([rows]) => rows.length, codeOf)).toBe(seen);
    });
  });

  // The steps are BEGIN, two INSERTs and then ROLLBACK or COMMIT.
  test.each([
    ['error', 'BEGIN', 'ROLLBACK', '1041 success success success', 2],
    ['reply-error', 'BEGIN', 'ROLLBACK', '1041 success success success', 2],
    ['error', 'INSERT .*', 'COMMIT', 'success success 1041 success', 1],
    ['error', 'INSERT .*', 'ROLLBACK', 'success success 1041 success', 0],
    ['error:1205', 'INSERT .*', 'COMMIT', 'success success 1205 success', 1],
    ['error:1213', 'INSERT .*', 'COMMIT', 'success success 1213 success', 0],
    ['reply-error:1213', 'INSERT .*', 'COMMIT', 'success success 1213 success', 0],
    ['error:1053', 'INSERT .*', 'COMMIT', 'success success 1053 cut', 0],
    ['error', 'COMMIT', 'COMMIT', 'success success success 1041', 0],
    ['reply-error', 'COMMIT', 'COMMIT', 'success success success 1041', 2],
    ['reset', 'COMMIT', 'COMMIT', 'success success success cut', 0],
    ['reply-lost', 'COMMIT', 'COMMIT', 'success success success cut', 2],
  ])('%s on %s, then %s, leaves what a real failure would', async (fault, sql, end, seen, rows) => {
    const occurrence = sql === 'INSERT .*' ? 2 : 1;
    const client = await open((await armed(fault, sql, { occurrence })).port);
    const name = uniqueName();
    const results = [];
    for (const text of ['BEGIN', insert(name), insert(name), end]) {
      results.push(await outcome(client.query(text)));
    }
    // This would commit a transaction that had been left open.
    await outcome(client.query('COMMIT'));
    expect([results.join(' '), await timesDone(name)]).toEqual([seen, rows]);
  });

  test('mysql2: the same results, and calls without housekeeping or secrets', async () => {
    const workload = async (port) => {
      const client = await open(port, { multipleStatements: true, dateStrings: true });
      const results = [];
      for (const step of [
        () => client.ping().then(() => []),
        () => client.query("SET NAMES utf8mb4; SELECT @@sql_mode, VERSION(); SHOW TABLES LIKE 'a'"),
        () => client.query('ROLLBACK'),
        () =>
          client.execute('INSERT INTO orders (name, `password`) VALUES (?, ?)', ['Zoë', SECRET]),
        () => client.query('SELECT * FROM orders WHERE password = ? LIMIT 1', [SECRET]),
        () => client.changeUser({}).then(() => []),
        () => client.query('CALL twice()'),
        () => client.query('SELECT n FROM digits WHERE n < 2; SELECT * FROM absent'),
        () => client.execute('SELECT * FROM absent'),
      ]) {
        results.push(await step().then(([rows]) => JSON.stringify(rows), codeOf));
      }
      return results;
    };
    const { calls, tally } = await expectTransparent(server().port, workload);
    expect(calls.map(({ operation, write, reply }) => [operation, write, reply.result])).toEqual([
      ['INSERT INTO orders (name, `password`) VALUES (?, ?)', true, 'OK'],
      ['SELECT * FROM orders WHERE password = ? LIMIT ?', false, 'OK'],
      ['CALL twice()', true, 'OK'],
      ['SELECT n FROM digits WHERE n < ?; SELECT * FROM absent', false, '1146'],
    ]);
    expect(JSON.parse(calls[0].request.body).params).toEqual(['Zoë', '[redacted]']);
    expect(calls.slice(0, 3).map(({ reply }) => JSON.parse(reply.body))).toEqual([
      { affectedRows: 1, rows: [] },
      { affectedRows: 0, rows: [{ name: 'Zoë', password: '[redacted]' }] },
      { affectedRows: 0, rows: [{ a: '1' }, { b: '2' }] },
    ]);
    expect(JSON.stringify(calls.map(kept))).not.toContain(SECRET);
    expect(tally.blindSpots).toEqual([]);
  });

  test('binary parameters and rows read as their text would', async () => {
    const stack = await armed();
    const client = await open(stack.port, { timezone: 'Z' });
    const columns = `-5 AS a, 18446744073709551615 AS b, 1.50 AS c, 2.5e0 AS d, NULL AS e, x'00ff' AS f,
      DATE '2030-01-02' AS g, TIMESTAMP '2030-01-02 03:04:05.000006' AS h, TIME '-100:02:03' AS i`;
    const sql = `SELECT ${columns} FROM digits LIMIT 1`;
    await client.query(sql);
    await client.execute(sql);
    const values = [1.5, true, null, new Date('2030-01-02T03:04:05Z'), Buffer.of(0, 255), 'text'];
    await client.execute('SELECT n FROM digits WHERE n IN (?, ?, ?, ?, ?, ?)', values);
    const [text, binary, bound] = await stack.recorded(3);
    expect(JSON.parse(text.reply.body).rows[0]).toMatchObject({ a: '-5', i: '-100:02:03' });
    expect(binary.reply.body).toBe(text.reply.body);
    const shown = ['1.5', '1', null, '2030-01-02 03:04:05', '\\x00ff', 'text'];
    expect(JSON.parse(bound.request.body).params).toEqual(shown);
  });

  test('a request and a row may be longer than one packet', async () => {
    const long = 'x'.repeat(0x1000010);
    const stack = await armed('error', 'SELECT .*');
    const client = await open(stack.port);
    const echo = () => client.execute('SELECT ? AS text FROM digits LIMIT 1', [long]);
    expect(await outcome(echo())).toBe('1041');
    expect((await echo())[0][0].text.length).toBe(long.length);
    expect((await stack.recorded(2))[1].reply).toMatchObject({ result: 'OK' });
  });

  test.each([
    ['delay:1', 'success', 3000],
    ['error', '1041', 0],
    ['reply-error', '1041', 3000],
  ])('%s applies to an upload', async (fault, seen, rows) => {
    const name = uniqueName();
    const client = await open((await armed(fault, 'LOAD .*')).port);
    const upload = client.query({
      sql: "LOAD DATA LOCAL INFILE 'names' INTO TABLE orders (name)",
      // Enough packets for their sequence numbers to wrap round.
      infileStreamFactory: () =>
        Readable.from(Array(300).fill(Buffer.from(`${name}\n`.repeat(10)))),
    });
    expect([await outcome(upload), await timesDone(name)]).toEqual([seen, rows]);
    expect(await outcome(client.query('SELECT * FROM seats'))).toBe('success');
  });

  test.each([1, 2, 3])('faults land alike however the bytes are split (seed %i)', async (seed) => {
    const stack = await proxied(await resplit(server().port, seed));
    await stack.arm({ fault: 'reply-error', protocol: 'mysql', operation: 'INSERT .*' });
    const client = await open(await resplit(stack.port, seed));
    const name = uniqueName();
    const query = () => outcome(client.execute('INSERT INTO orders (name) VALUES (?)', [name]));
    expect([await query(), await query(), await timesDone(name)]).toEqual(['1041', 'success', 2]);
  });

  test.each(['BEGIN', 'SET autocommit = 0'])(
    'after %s, undone writes are marked',
    async (start) => {
      const stack = await armed(undefined, '.*');
      const client = await open(stack.port);
      for (const end of ['ROLLBACK', 'COMMIT']) {
        for (const step of [start, insert(uniqueName()), end]) await client.query(step);
      }
      const calls = withRollbacks((await stack.disarm()).calls);
      const inserts = calls.filter(({ operation }) => operation.startsWith('INSERT'));
      expect(inserts.map(({ rolledBack }) => rolledBack)).toEqual([true, undefined]);
    },
  );

  test('a refused login is relayed, and is no blind spot', async () => {
    const { result, tally } = await expectTransparent(server().port, (port) =>
      outcome(open(port, { password: 'wrong' })),
    );
    expect([result, tally.blindSpots]).toEqual(['1045', []]);
  });

  test('compression goes ahead, and is listed', async () => {
    const { calls, tally } = await expectTransparent(server().port, async (port) => {
      const client = await open(port, { compress: true });
      return (await client.query('SELECT * FROM digits'))[0];
    });
    expect([calls, tally.blindSpots]).toMatchObject([[], [{ reason: 'MySQL compression' }]]);
  });

  describeWith(['python:pymysql', 'python:cryptography'], 'PyMySQL', () => {
    const session = (body) => `
import pymysql
db = pymysql.connect(host='127.0.0.1', port=port, user='app', password='app-password', database='app', init_command='SET NAMES utf8mb4')
cursor = db.cursor()
def attempt(step):
    try: step(); print('success')
    except pymysql.Error as error: print(error.args[0])
${body}`;

    test("has the same transactions, and a pool's habits make no calls", async () => {
      const source = session(`
db.ping(); cursor.execute('SELECT VERSION()'); db.rollback()
cursor.execute('SELECT n FROM digits WHERE n IN %s', [(1, 2)]); print(cursor.fetchall()); db.rollback()
cursor.executemany('INSERT INTO orders VALUES (%s, %s)', [("it's", None), ('b', '${SECRET}')]); db.commit()
db.rollback()
attempt(lambda: cursor.execute("INSERT INTO seats VALUES ('A1'), ('A1')")); db.rollback()`);
      const { result, calls } = await expectTransparent(server().port, (port) =>
        runPython(source, port),
      );
      expect(result).toBe('((1,), (2,))\n1062\n');
      expect(calls.map(({ operation, reply }) => [operation, reply.class])).toEqual([
        ['SELECT n FROM digits WHERE n IN (?)', 'success'],
        ['INSERT INTO orders VALUES (?, ?)', 'success'],
        ['COMMIT', 'success'],
        ['INSERT INTO seats VALUES (?)', 'client-error'],
      ]);
    });

    test.each([
      ['error', '1041\n', 0],
      ['reply-error', '1041\n', 1],
      ['reply-lost', '2013\n', 1],
    ])('sees %s on COMMIT', async (fault, seen, times) => {
      const name = uniqueName();
      const source = session(`cursor.execute("${insert(name)}")\nattempt(db.commit)`);
      expect(await runPython(source, (await armed(fault, 'COMMIT')).port)).toBe(seen);
      expect(await timesDone(name)).toBe(times);
    });
  });

  return { open, armed, timesDone };
}

/** `run(port, sql)` gives what the server's own client prints. */
export async function expectOwnClientAlike(port, run, setUp = '') {
  const sql = `${setUp} SELECT n FROM digits WHERE n < 2; CALL twice(); SELECT n FROM digits WHERE n > 9`;
  const { result, calls, tally } = await expectTransparent(port, (through) => run(through, sql));
  expect(result).toBe('n\n0\n1\na\n1\nb\n2\n');
  expect(calls.map(({ operation, reply }) => [operation, JSON.parse(reply.body).rows])).toEqual([
    ['SELECT n FROM digits WHERE n < ?', [{ n: '0' }, { n: '1' }]],
    ['CALL twice()', [{ a: '1' }, { b: '2' }]],
    ['SELECT n FROM digits WHERE n > ?', []],
  ]);
  expect(tally.blindSpots).toEqual([]);
}
