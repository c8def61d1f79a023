import Redis from 'ioredis';
import { CALLEE, CALLER, dial, proxied, target } from '../support/proxied';
import { describeWith } from '../support/requires';
import { startRedis } from './ordered/servers';

const READ_NEW = 'XREADGROUP GROUP mailers me COUNT 10 STREAMS refunds gifts > >';
const lateWork = { origins: [], jobTables: [] };

describeWith(['redis-server'], 'a Redis stream with a consumer group', () => {
  let server;
  let direct;
  beforeAll(async () => {
    server = await startRedis();
    direct = new Redis(server.port, '127.0.0.1');
  });
  beforeEach(async () => {
    await direct.flushall();
    for (const key of ['gifts', 'refunds'])
      await direct.xgroup('CREATE', key, 'mailers', 0, 'MKSTREAM');
  });
  afterAll(() => direct.quit().then(server.stop));

  /** Sends each command once the last is answered, and gives the bytes of each reply as Latin-1. */
  async function converse(port, ...commands) {
    const socket = await dial(port);
    const replies = [];
    for (const command of commands) {
      socket.write(`${command}\r\nECHO over\r\n`);
      let reply = '';
      for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
        reply += chunk.toString('latin1');
        if (reply.endsWith('over\r\n')) break;
      }
      replies.push(reply.replace('$4\r\nover\r\n', ''));
    }
    return replies;
  }

  async function callsOf(...commands) {
    const stack = await proxied(server.port);
    await stack.arm({ lateWork });
    const client = new Redis(stack.port, '127.0.0.1');
    for (const command of commands) await client.call(...command.split(' '));
    client.disconnect();
    const { calls } = await stack.disarm();
    const operationOf = (key) => calls.find((call) => call.key === key)?.operation ?? 'entry';
    return {
      calls,
      tree: calls.map((call) => `${operationOf(call.parentKey)} > ${call.operation}`),
    };
  }

  test('each entry of a batch is delivered under the command that added it', async () => {
    const { calls, tree } = await callsOf(
      'XADD gifts MAXLEN ~ 1000 LIMIT 10 * gift 7',
      'XADD refunds NOMKSTREAM 5-1 gift 8',
      READ_NEW,
      'XACK refunds mailers 5-1',
      READ_NEW,
    );
    expect(tree).toEqual([
      'entry > XADD gifts',
      'entry > XADD refunds',
      'XADD refunds > deliver the job refunds',
      'XADD gifts > deliver the job gifts',
    ]);
    expect(calls.slice(2).map(({ attribution }) => attribution)).toEqual(['message', 'message']);
    expect(JSON.parse(calls[3].request.body)).toEqual({ data: { gift: 7 } });
  });

  test.each([
    'XREADGROUP GROUP mailers me STREAMS gifts 0',
    'XAUTOCLAIM gifts mailers other 0 0',
    'XCLAIM gifts mailers other 0 1-1 2-1',
  ])('%s delivers again what is pending and not deleted', async (command) => {
    const added = ['XADD gifts 1-1 gift 7', 'XADD gifts 2-1 gift 8'];
    const { calls } = await callsOf(...added, READ_NEW, 'XDEL gifts 1-1', command);
    const delivered = calls.filter(({ operation }) => operation === 'deliver the job gifts');
    expect(delivered.map(({ request }) => JSON.parse(request.body).data.gift)).toEqual([7, 8, 8]);
  });

  test('every entry of a long batch is a delivery', async () => {
    const added = Array.from({ length: 60 }, (_, at) => `XADD gifts * ${at} ${'x'.repeat(900)}`);
    const { calls } = await callsOf(...added, 'XREADGROUP GROUP mailers me STREAMS gifts >');
    expect(calls.filter(({ attribution }) => attribution === 'message')).toHaveLength(60);
  });

  test('an entry is tied to the transaction that added it', async () => {
    const { calls } = await callsOf('MULTI', 'INCR total', 'XADD gifts * gift 7', 'EXEC', READ_NEW);
    const { key } = calls.find(({ operation }) => operation.startsWith('EXEC'));
    expect(calls.at(-1)).toMatchObject({ parentKey: key, attribution: 'message' });
  });

  test('a transaction that does more than acknowledge is a call', async () => {
    const { tree } = await callsOf('MULTI', 'XACK gifts mailers 1-1', 'INCR total', 'EXEC');
    expect(tree).toEqual([
      'entry > QUEUE XACK gifts',
      'entry > QUEUE INCR total',
      'entry > EXEC gifts',
    ]);
  });

  test.each([2, 3])(
    'in RESP%d, one entry of a batch is repeated byte for byte',
    async (version) => {
      const stack = await proxied(server.port);
      const redis = { protocol: 'redis' };
      const targets = [
        target({ ...redis, id: 'add', operation: 'XADD gifts', occurrence: 2 }),
        target({ ...redis, parent: 'add', from: CALLEE, to: CALLER, fault: 'duplicate' }),
      ];
      await stack.arm({ lateWork, targets });
      const client = new Redis(stack.port, '127.0.0.1');
      const binary = Buffer.alloc(3000, Buffer.from([0xff, 13, 10, 0]));
      for (const id of ['1-1', '2-1', '3-1'])
        await client.xadd('gifts', id, 'id', id, 'pdf', binary);
      client.disconnect();

      const hello = `HELLO ${version}`;
      const history = 'XREADGROUP GROUP mailers other STREAMS gifts 0';
      const asked = [hello, READ_NEW, history, READ_NEW, READ_NEW];
      const [, , noHistory, repeat, nothing] = await converse(stack.port, ...asked);
      const [, second] = await converse(server.port, hello, 'XREAD COUNT 1 STREAMS gifts 1-1');
      expect(noHistory).toMatch(/gifts\r\n\*0\r\n$/);
      expect(repeat).toBe(second);
      expect(nothing).toBe(version === 2 ? '*-1\r\n' : '_\r\n');
      expect((await stack.disarm()).fired).toEqual(['faulted']);
    },
  );
});
