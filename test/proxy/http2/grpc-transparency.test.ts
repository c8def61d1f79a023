import { execFile, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { until } from '../../support/heckler';
import { CALLEE, expectTransparent, proxied, resplit } from '../../support/proxied';
import { describeWith, python } from '../../support/requires';
import { clientOf, peers, protos, rpc, start, startTill } from './till';

const item = { sku: 'A1', count: 2 };
const items = [{ sku: 'A1' }, { sku: 'B2' }];
const summary = (calls) => calls.map(({ operation, reply }) => `${operation} ${reply?.result}`);

async function everyKind(port) {
  const client = clientOf(port);
  const binary = [Buffer.of(0, 255), Buffer.of(1)].map((value) => ['x-tag-bin', value]);
  return [
    await rpc(client, 'Charge', item, { metadata: [['x-tag', 'a'], ...binary] }),
    await rpc(client, 'Charge', { sku: 'missing' }),
    await rpc(client, 'ListItems', item),
    await rpc(client, 'Collect', items),
    await rpc(client, 'Haggle', items),
  ];
}

const EVERY_KIND = [
  '/shop.Till/Charge OK',
  '/shop.Till/Charge NOT_FOUND',
  '/shop.Till/ListItems OK',
  '/shop.Till/Collect OK',
  '/shop.Till/Haggle OK',
];

describe('gRPC through sidecars', () => {
  test('all four kinds, metadata and a trailers-only error arrive as they do directly', async () => {
    const { result, calls } = await expectTransparent((await startTill()).port, everyKind);
    expect(result.map(({ replies }) => replies.length)).toEqual([1, 0, 2, 1, 2]);
    expect(result[0].tags).toHaveLength(3);
    expect(summary(calls)).toEqual(EVERY_KIND);
    expect(calls.map(({ ending }) => ending)).toEqual(Array(5).fill('replied'));
    expect(calls.map(({ write }) => write)).toEqual([true, true, false, true, true]);
    expect(calls[1]).toMatchObject({ protocol: 'grpc', reply: { class: 'client-error' } });
  });

  test('a large message arrives whole, and its evidence says that it is cut', async () => {
    const photo = randomBytes(6 * 1024 * 1024);
    const digest = (bytes) => createHash('sha1').update(bytes).digest('hex');
    const { result, calls } = await expectTransparent((await startTill()).port, async (port) =>
      digest((await rpc(clientOf(port), 'Charge', { photo })).replies[0].photo),
    );
    expect(result).toBe(digest(photo));
    expect(calls[0].request).toMatchObject({
      truncated: true,
      body: '"[message of 6291461 bytes]"',
    });
  });

  test('concurrent calls on one connection each get their own reply', async () => {
    const sent = Array.from({ length: 200 }, (_, count) => ({ sku: 'A1', count: count + 1 }));
    const { result, calls } = await expectTransparent((await startTill()).port, async (port) => {
      const client = clientOf(port);
      return Promise.all(sent.map(async (it) => (await rpc(client, 'Charge', it)).replies[0]));
    });
    expect(result).toEqual(sent);
    expect(calls).toHaveLength(200);
  });

  test('the deadline and a cancellation reach the server', async () => {
    const till = await startTill();
    const { result, calls } = await expectTransparent(till.port, async (port) => {
      const deadline = Date.now() + 3_600_000;
      const { call, outcome } = start(clientOf(port), 'Charge', { sku: 'hang' }, { deadline });
      const waiting = await until(() => till.waiting.pop());
      const cancelled = once(waiting.call, 'cancelled');
      call.cancel();
      await cancelled;
      return [(await outcome).status, Math.abs(waiting.call.getDeadline() - deadline) < 600_000];
    });
    expect(result).toEqual(['CANCELLED', true]);
    expect(calls).toMatchObject([{ ending: 'abandoned', reply: null }]);
  });

  test('a server that shuts down gracefully finishes its calls, and then is unavailable', async () => {
    let till;
    const { result } = await expectTransparent(
      async () => (till = await startTill()).port,
      async (port) => {
        const client = clientOf(port);
        const { outcome } = start(client, 'Charge', { sku: 'hang' });
        const { reply } = await until(() => till.waiting.pop());
        const stopped = promisify(till.server.tryShutdown.bind(till.server))();
        await until(() => client.getChannel().getConnectivityState(false) === 0, 'GOAWAY');
        reply(null, item);
        await stopped;
        return [(await outcome).replies, (await rpc(client, 'Charge', item)).status];
      },
    );
    expect(result).toEqual([[item], 'UNAVAILABLE']);
  });

  test('a bidirectional stream flows message by message, and is not in flight for ever', async () => {
    const stack = await proxied((await startTill()).port, { sidecars: 2 });
    await stack.arm();
    const { call, replies, outcome } = start(clientOf(stack.port), 'Haggle');
    call.write(items[0]);
    expect(await stack.recorded()).toMatchObject([
      { ending: 'replied', reply: { result: 'OPEN' } },
    ]);
    await until(async () => (await stack.status(CALLEE)).marked.inFlight === 0);
    call.write(items[1]);
    await until(() => replies.length === 2);
    call.end();
    expect(await outcome).toMatchObject({ status: 'OK', replies: items });
  });

  test('the callee gets the mark, and health checks are no calls', async () => {
    const till = await startTill();
    const stack = await proxied(till.port);
    const execution = await stack.arm();
    const client = clientOf(stack.port);
    const same = (bytes) => bytes;
    const check = promisify(client.makeUnaryRequest.bind(client));
    const health = check('/grpc.health.v1.Health/Check', same, same, Buffer.alloc(0));
    await expect(health).rejects.toThrow('UNIMPLEMENTED');
    start(client, 'Charge', { sku: 'hang' });
    const { call } = await until(() => till.waiting.pop());
    const { calls } = await stack.disarm();
    expect(calls).toMatchObject([{ operation: '/shop.Till/Charge', ending: 'unfinished' }]);
    expect(call.metadata.get('heckler-execution')).toEqual([`${execution};${calls[0].key}`]);
  });

  test('streams split at any bytes give the same replies and the same calls', async () => {
    const till = await startTill();
    const expected = await everyKind(till.port);
    const property = fc.asyncProperty(fc.nat(), fc.boolean(), async (seed, callerSide) => {
      const stack = await proxied(callerSide ? till.port : await resplit(till.port, seed, 40));
      await stack.arm();
      const port = callerSide ? await resplit(stack.port, seed, 40) : stack.port;
      expect(await everyKind(port)).toEqual(expected);
      expect(summary(await stack.recorded(5))).toEqual(EVERY_KIND);
    });
    await fc.assert(property, { seed: 5, numRuns: 12, endOnFailure: true });
  });
});

describe('the evidence of an RPC', () => {
  const seller = { name: 'Kirkwall Knitwear and Kilt Company Ltd', password: 'hunter2' };
  const rich = { sku: 'A1', count: -2, photo: Buffer.of(255, 0), seller, price: 9.5 };

  async function evidence(method, request, settings) {
    const stack = await proxied((await startTill()).port);
    await stack.arm(settings);
    await rpc(clientOf(stack.port), method, request);
    const [call] = await stack.recorded();
    return [JSON.parse(call.request.body), JSON.parse(call.reply.body)];
  }

  test('has fields by number without protos', async () => {
    const numbered = { 1: 'A1', 2: -2, 3: '/wA=', 4: { 1: seller.name }, 5: 9.5 };
    const request = { ...rich, seller: { name: seller.name } };
    expect(await evidence('Charge', request)).toEqual([numbered, numbered]);
  });

  test('has fields by name with protos, and secrets redacted', async () => {
    const named = { ...rich, photo: '/wA=', seller: { ...seller, password: '[redacted]' } };
    expect(await evidence('Charge', rich, { protos })).toEqual([named, named]);
  });

  test('lists the messages of a stream', async () => {
    expect(await evidence('Collect', items, { protos })).toEqual([items, { sku: 'A1,B2' }]);
  });

  test('falls back to numbers when the protos are unreadable', async () => {
    const broken = { nested: { shop: { nested: { Till: { methods: 7 } } } } };
    expect((await evidence('Charge', item, { protos: broken }))[0]).toEqual({ 1: 'A1', 2: 2 });
  });
});

describeWith(['python:grpc'], "gRPC with Python's grpcio", () => {
  test('as the client', async () => {
    const { result, calls } = await expectTransparent((await startTill()).port, async (port) =>
      JSON.parse((await promisify(execFile)(python, [`${peers}/client.py`, `${port}`])).stdout),
    );
    expect(result).toMatchObject({ deadline: 'DEADLINE_EXCEEDED', list: { length: 3 } });
    expect(JSON.parse(calls[1].request.body)).toEqual({ 1: 'z'.repeat(100), 2: 1 });
  });

  test('as the server', async () => {
    const server = spawn(python, [`${peers}/server.py`], { stdio: ['ignore', 'pipe', 'inherit'] });
    try {
      const port = Number(await once(server.stdout, 'data'));
      expect(summary((await expectTransparent(port, everyKind)).calls)).toEqual(EVERY_KIND);
    } finally {
      server.kill();
    }
  });
});
