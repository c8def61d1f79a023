import Redis from 'ioredis';
import { mayWrite } from '../../proxy/protocols/redis/commands';
import { proxied } from '../support/proxied';
import { describeWith } from '../support/requires';
import { startRedis } from './ordered/servers';

test("Redis's own table tells reads from writes", () => {
  const reads = ['HTTL k', 'SUBSTR k 0 1', 'TOUCH k', 'SORT k', 'EVAL_RO s 0', 'JSON.MGET k $'];
  const writes = [
    'SET k v',
    'GETDEL k',
    'SORT k STORE d',
    'EVALSHA s 0',
    'PUBLISH c m',
    'NEW.ONE k',
  ];
  const all = [...reads, ...writes];
  expect(all.filter((command) => mayWrite(command.split(' '), true))).toEqual(writes);
});

describeWith(['redis-server'], 'a Redis transaction', () => {
  let server;
  const clients = [];
  beforeAll(async () => (server = await startRedis()));
  afterEach(() => clients.splice(0).forEach((client) => client.disconnect()));
  afterAll(() => server.stop());

  /** A client that reconnects, and sends again whatever had no reply. */
  async function faulted(fault, operation) {
    const stack = await proxied(server.port);
    await stack.arm({ fault, protocol: 'redis', operation });
    const client = new Redis({ port: stack.port, host: '127.0.0.1' }).on('error', () => {});
    clients.push(client);
    await client.ping();
    return client;
  }

  test('that is sent as a batch loses all its replies, so the client repeats it', async () => {
    const client = await faulted('reply-lost', 'EXEC credit');
    await client.multi().incrby('credit', 10).set('paid', '1').exec();
    expect(await client.get('credit')).toBe('20');
  });

  test('that is sent step by step can be cut between two commands', async () => {
    const client = await faulted('reset', 'QUEUE INCRBY to');
    await client.multi({ pipeline: false });
    await client.decrby('from', 5);
    await client.incrby('to', 5);
    await expect(client.exec()).rejects.toThrow('EXEC without MULTI');
    expect(await client.mget('from', 'to')).toEqual([null, '5']);
  });
});
