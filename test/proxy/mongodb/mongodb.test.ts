import { Decimal128, Long, MongoClient, ObjectId } from 'mongodb';
import { withRollbacks } from '../../../controller/analysis/interpret/rollbacks';
import { until } from '../../support/heckler';
import { kept } from '../../support/kept';
import { expectTransparent, proxied, resplit } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { SERVER_START_LIMIT_MS, startServer } from '../../support/servers';
import { testFaults, uniqueName } from '../ordered/contract';
import { output, runPython } from '../ordered/programs';

const SECRET = 'hunter2';
const codeOf = (error) => error.codeName ?? (error.code === 11000 ? 'DuplicateKey' : 'cut');
const outcome = (command) => command.then(() => 'success', codeOf);

describeWith(['docker'], 'MongoDB', () => {
  const clients = [];
  let server;
  let direct;

  async function open(port, options) {
    const client = await MongoClient.connect(server.urlAt(port), options);
    clients.push(client);
    return { client, db: client.db(), orders: client.db().collection('orders') };
  }
  const timesDone = (name) => direct.orders.countDocuments({ name });
  async function armed(fault, operation, settings) {
    const stack = await proxied(server.port);
    await stack.arm({ fault, protocol: 'mongodb', operation, ...settings });
    return stack;
  }

  // Transactions and retryable writes need a replica set.
  beforeAll(async () => {
    server = await startServer('mongo', {
      command: ['mongod', '--bind_ip_all', '--replSet', 'one'],
    });
    direct = await open(server.port);
    const admin = direct.client.db('admin');
    await admin.command({
      replSetInitiate: { _id: 'one', members: [{ _id: 0, host: 'localhost' }] },
    });
    await until(async () => (await admin.command({ hello: 1 })).isWritablePrimary, 'a primary');
    await direct.db.collection('digits').insertMany([0, 1, 2, 3, 4].map((_id) => ({ _id })));
    await direct.db.createCollection('orders');
    await direct.db.command({ createUser: 'app', pwd: SECRET, roles: ['readWrite'] });
  }, SERVER_START_LIMIT_MS);
  afterEach(() => Promise.all(clients.splice(1).map((client) => client.close())));
  afterAll(() => direct.client.close().then(server.stop));

  testFaults({
    protocol: 'mongodb',
    port: () => server.port,
    operation: 'insert orders',
    async connect(port) {
      const { client, orders } = await open(port, { retryWrites: false });
      return { write: (name) => outcome(orders.insertOne({ name })), close: () => client.close() };
    },
    timesDone,
    codes: ['InternalError', 'WriteConflict'],
    success: 'OK',
  });

  test.each([
    ['error', 'InternalError', 1, 0],
    ['error:NotWritablePrimary', 'success', 2, 1],
    ['reset', 'success', 2, 1],
    ['reply-lost', 'success', 2, 1],
    ['reply-error:ShutdownInProgress', 'success', 2, 1],
  ])('after %s, a retryable write ends in %s', async (fault, seen, attempts, times) => {
    const stack = await armed(fault, 'insert orders');
    const { orders } = await open(stack.port);
    const name = uniqueName();
    expect([await outcome(orders.insertOne({ name })), await timesDone(name)]).toEqual([
      seen,
      times,
    ]);
    await orders.insertOne({});
    const keys = (await stack.disarm()).calls.map(({ request }) => request.headers[0][1]);
    // A resend has the key of its first attempt, and the next write has another.
    expect([keys.length, new Set(keys).size]).toEqual([attempts + 1, 2]);
  });

  test.each([
    ['error', 'insert orders', 'InternalError', 1, 0],
    ['reply-error', 'insert orders', 'InternalError', 1, 0],
    ['error:WriteConflict', 'insert orders', 'success', 2, 2],
    ['reply-lost', 'insert orders', 'success', 2, 2],
    ['error', 'commitTransaction', 'InternalError', 1, 0],
    ['error:WriteConflict', 'commitTransaction', 'success', 2, 2],
    ['error:NotWritablePrimary', 'commitTransaction', 'success', 1, 2],
    ['reply-error', 'commitTransaction', 'InternalError', 1, 2],
    ['reply-lost', 'commitTransaction', 'success', 1, 2],
  ])('%s on %s ends a transaction in %s', async (fault, operation, seen, tries, times) => {
    const occurrence = operation === 'insert orders' ? 2 : 1;
    const { client, orders } = await open((await armed(fault, operation, { occurrence })).port);
    const name = uniqueName();
    const work = jest.fn(async (session) => {
      await orders.insertOne({ name }, { session });
      await orders.insertOne({ name }, { session });
    });
    const result = await outcome(client.withSession((session) => session.withTransaction(work)));
    expect([result, work.mock.calls.length, await timesDone(name)]).toEqual([seen, tries, times]);
  });

  test.each(['error', 'reply-error'])(
    '%s aborts a transaction, as a real error does',
    async (fault) => {
      const { client, orders } = await open(
        (await armed(fault, 'insert .*', { occurrence: 2 })).port,
      );
      const session = client.startSession();
      session.startTransaction();
      await orders.insertOne({}, { session });
      expect(await outcome(orders.insertOne({}, { session }))).toBe('InternalError');
      expect(await outcome(session.commitTransaction())).toBe('NoSuchTransaction');
    },
  );

  test('the same results, and calls without heartbeats, logins or secrets', async () => {
    const _id = new ObjectId();
    const kinds = { at: new Date(0), price: new Decimal128('1.50'), big: Long.MAX_VALUE };
    const workload = async (port) => {
      await direct.orders.deleteOne({ _id });
      const auth = { username: 'app', password: SECRET };
      const { client, db, orders } = await open(port, { auth, heartbeatFrequencyMS: 500 });
      const read = (session) => orders.findOne({ _id }, { session });
      const results = [];
      for (const step of [
        () => db.command({ ping: 1 }).then(({ ok }) => ok),
        () => orders.insertOne({ _id, password: SECRET, ...kinds }),
        () => orders.insertOne({ _id }),
        () => client.withSession((session) => session.withTransaction(read)),
        () => db.collection('digits').find().batchSize(3).toArray(),
        () =>
          db
            .collection('digits')
            .aggregate([{ $out: 'copies' }])
            .toArray(),
        () => db.command({ unheardOf: 'orders' }),
      ]) {
        results.push(await step().catch(codeOf));
      }
      await client.close();
      return results;
    };
    const { calls, tally } = await expectTransparent(server.port, workload);
    expect(calls.map(({ operation, write, reply }) => [operation, write, reply.result])).toEqual([
      ['insert orders', true, 'OK'],
      ['insert orders', true, 'DuplicateKey'],
      ['find orders', false, 'OK'],
      ['commitTransaction', false, 'OK'],
      ['find digits', false, 'OK'],
      ['getMore digits', false, 'OK'],
      ['aggregate digits into copies', true, 'OK'],
      ['unheardOf orders', true, 'CommandNotFound'],
    ]);
    const shown = { at: '1970-01-01T00:00:00.000Z', price: '1.50', big: '9223372036854775807' };
    const documents = [{ _id: _id.toHexString(), password: '[redacted]', ...shown }];
    const request = { insert: 'orders', documents, ordered: true, $db: 'app' };
    expect(JSON.parse(calls[0].request.body)).toEqual(request);
    expect(JSON.parse(calls[2].reply.body)).toEqual({ documents });
    expect(JSON.stringify(calls.map(kept))).not.toContain(SECRET);
    expect(tally.blindSpots).toEqual([]);
  });

  test('of a transaction that is run again, only the first write is marked as undone', async () => {
    const stack = await armed('error:WriteConflict', 'commitTransaction');
    const { client, orders } = await open(stack.port);
    const work = (session) => orders.insertOne({ name: uniqueName() }, { session });
    await client.withSession((session) => session.withTransaction(work));
    const calls = withRollbacks((await stack.disarm()).calls);
    const inserts = calls.filter(({ operation }) => operation === 'insert orders');
    expect(inserts.map(({ rolledBack }) => rolledBack)).toEqual([true, undefined]);
  });

  test('a long write in a transaction is still known to be in one', async () => {
    const { client, orders } = await open((await armed('error:WriteConflict', 'insert .*')).port);
    const name = uniqueName();
    const work = (session) => orders.insertOne({ name, text: 'x'.repeat(8_000_000) }, { session });
    await client.withSession((session) => session.withTransaction(work));
    expect((await orders.findOneAndDelete({ name })).text.length).toBe(8_000_000);
  });

  test.each([
    ['delay:1', 1],
    ['error', 0],
  ])('%s on an unacknowledged write leaves the connection in step', async (fault, times) => {
    const stack = await armed(fault, 'insert orders');
    const { orders } = await open(stack.port, { maxPoolSize: 1 });
    const name = uniqueName();
    await orders.insertOne({ name }, { writeConcern: { w: 0 } });
    expect(await orders.countDocuments({ name })).toBe(times);
    expect((await stack.recorded(2))[0]).toMatchObject({ ending: 'replied', reply: null });
  });

  test('a change stream that waits is no call', async () => {
    const stack = await armed();
    const stream = (await open(stack.port)).orders.watch([], { maxAwaitTimeMS: 10 });
    await stream.tryNext();
    await direct.orders.insertOne({ name: 'news' });
    expect((await stream.next()).fullDocument.name).toBe('news');
    expect((await stack.disarm()).calls).toMatchObject([{ operation: 'aggregate orders' }]);
  });

  test.each([1, 2, 3])('faults land alike however the bytes are split (seed %i)', async (seed) => {
    const stack = await proxied(await resplit(server.port, seed));
    await stack.arm({ fault: 'reply-error', protocol: 'mongodb', operation: 'insert .*' });
    const { orders } = await open(await resplit(stack.port, seed));
    const name = uniqueName();
    const write = () => outcome(orders.insertOne({ name }));
    expect([await write(), await write()]).toEqual(['InternalError', 'success']);
    expect(await timesDone(name)).toBe(2);
  });

  test('compression goes ahead, and is listed', async () => {
    const { calls, tally } = await expectTransparent(server.port, async (port) => {
      const { db } = await open(port, { compressors: ['zlib'] });
      return db.collection('digits').find().toArray();
    });
    expect([calls, tally.blindSpots]).toMatchObject([[], [{ reason: 'MongoDB compression' }]]);
  });

  describeWith(['mongo'], 'its own shell', () => {
    // Now and then one of the shell's own log lines gets out before `--quiet` takes effect.
    const shell = async (port, script) => {
      const printed = await output('mongo', '--quiet', `127.0.0.1:${port}/app`, '--eval', script);
      return printed.replace(/^\{"t":\{"\$date".*\n/gm, '');
    };

    test('behaves alike, and its start-up makes no calls', async () => {
      const script = `db.notes.deleteMany({}); db.notes.insertMany([{ _id: 1 }, { _id: 2 }, { _id: 3 }]);
        print(db.notes.find().batchSize(2).map((note) => note._id))`;
      const { result, calls } = await expectTransparent(server.port, (port) => shell(port, script));
      expect(result).toBe('1,2,3\n');
      expect(calls.map(({ operation }) => operation).join()).toBe(
        'delete notes,insert notes,find notes,getMore notes',
      );
    });

    test('sees an injected error', async () => {
      const name = uniqueName();
      const script = `try { db.orders.insertOne({ name: '${name}' }) } catch (error) { print(error.code) }`;
      expect(await shell((await armed('error', 'insert orders')).port, script)).toMatch(/^1$/m);
      expect(await timesDone(name)).toBe(0);
    });
  });

  describeWith(['python:pymongo'], 'pymongo', () => {
    const session = (body) => `
import pymongo
client = pymongo.MongoClient('127.0.0.1', port, directConnection=True)
db = client.app
def attempt(step):
    try: step(); print('success')
    except pymongo.errors.PyMongoError as error: print(type(error).__name__)
${body}`;

    test('has the same document sequences, cursors and transactions', async () => {
      const source = session(`
db.lines.delete_many({})
with client.start_session() as session:
    session.with_transaction(lambda _: db.lines.insert_many([{'_id': n} for n in range(3)], session=session))
print(list(db.lines.find(batch_size=2)))`);
      const { result, calls } = await expectTransparent(server.port, (port) =>
        runPython(source, port),
      );
      expect(result).toBe("[{'_id': 0}, {'_id': 1}, {'_id': 2}]\n");
      expect(calls.map(({ operation }) => operation).join()).toBe(
        'delete lines,insert lines,commitTransaction,find lines,getMore lines',
      );
      expect(JSON.parse(calls[1].request.body).documents).toEqual([
        { _id: 0 },
        { _id: 1 },
        { _id: 2 },
      ]);
    });

    test.each([
      ['error', 'OperationFailure\n', 0],
      ['reply-error', 'OperationFailure\n', 1],
      ['reply-lost', 'success\n', 1],
    ])('sees %s on a retryable write', async (fault, seen, times) => {
      const name = uniqueName();
      const source = session(`attempt(lambda: db.orders.insert_one({'name': '${name}'}))`);
      expect(await runPython(source, (await armed(fault, 'insert orders')).port)).toBe(seen);
      expect(await timesDone(name)).toBe(times);
    });
  });
});
