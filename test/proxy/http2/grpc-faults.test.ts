import { FAULTS, parseFault } from '../../../wire/faults';
import { GRPC_STATUSES } from '../../../wire/protocols/grpc';
import { until } from '../../support/heckler';
import { CALLER, proxied, Rig, target } from '../../support/proxied';
import { clientOf, protos, rpc, start, startTill } from './till';

const numbered = { sku: 'numbered' };
const nth = (count) => [{ sku: 'numbered', count }];

async function faulted(fault, options = {}) {
  const till = await startTill();
  const stack = await proxied(till.port, { sidecars: 2 });
  await stack.arm({ fault, protocol: 'grpc', holdLimitMs: 50, ...options });
  return { till, stack, client: clientOf(stack.port) };
}

/** The fault, what the caller sees, how often the work is done, and how the call is recorded. */
const UNARY = [
  ['error', 'UNAVAILABLE', [], 0, 'replied'],
  ['outage', 'UNAVAILABLE', [], 0, 'replied'],
  ['reset', 'INTERNAL', [], 0, 'reset'],
  ['timeout', 'INTERNAL', [], 0, 'hold-limit'],
  ['reply-lost', 'INTERNAL', [], 1, 'reset'],
  ['reply-timeout', 'INTERNAL', [], 1, 'hold-limit'],
  ['reply-error:ABORTED', 'ABORTED', [], 1, 'replied'],
  ['truncate', 'INTERNAL', [], 1, 'reset'],
  ['stall', 'INTERNAL', [], 1, 'hold-limit'],
  ['corrupt', 'OK', [{}], 1, 'replied'],
  ['delay:20', 'OK', nth(1), 1, 'replied'],
  ['duplicate', 'OK', nth(2), 2, 'replied'],
  ['overtaken', 'OK', nth(1), 1, 'replied'],
];

describe('a fault on a unary RPC', () => {
  test('is tested for every fault that gRPC has', () => {
    const defined = FAULTS.filter((it) => parseFault(it.name).appliesTo('grpc') && !it.customer);
    const tested = [...UNARY.map(([fault]) => fault.split(':')[0]), 'crash'];
    expect(tested.sort()).toEqual(defined.map(({ name }) => name).sort());
  });

  test.each(UNARY)(
    '%s gives %s, and spares its neighbours',
    async (fault, status, replies, done, ending) => {
      const { till, stack, client } = await faulted(fault, { operation: '.*/Charge' });
      const neighbour = start(client, 'GetItem', { sku: 'hang' });
      const { reply } = await until(() => till.waiting.pop());
      till.received.length = 0;

      expect(await rpc(client, 'Charge', numbered)).toMatchObject({ status, replies });
      reply(null, { sku: 'spared' });
      expect((await neighbour.outcome).replies).toEqual([{ sku: 'spared' }]);
      expect(till.received).toHaveLength(done);
      const [, call] = await stack.recorded(2);
      expect(call).toMatchObject({ fault, ending, reply: done ? { result: 'OK' } : null });
      expect(call.request.body).toBe('{"1":"numbered"}');
      expect((await stack.disarm()).fired).toEqual(['faulted']);
    },
  );

  test('crash has the work done, and the caller killed before it hears of that', async () => {
    const { till, stack, client } = await faulted('crash', { holdLimitMs: 600_000 });
    const { outcome } = start(client, 'Charge', numbered);
    await until(() => stack.notices.some(({ type }) => type === 'crash'));
    expect(till.received).toHaveLength(1);
    expect(await Promise.race([outcome, 'waiting'])).toBe('waiting');
    expect((await stack.disarm()).fired).toEqual(['faulted']);
  });

  test('any status can be injected, by name or by number', async () => {
    const codes = [...GRPC_STATUSES.slice(1), '5'];
    const targets = codes.map((code, index) =>
      target({ id: code, protocol: 'grpc', fault: `error:${code}`, occurrence: index + 1 }),
    );
    const { stack, client } = await faulted(undefined, { targets });
    const seen = [];
    while (seen.length < codes.length) seen.push((await rpc(client, 'Charge', numbered)).status);
    expect(seen).toEqual([...GRPC_STATUSES.slice(1), 'NOT_FOUND']);
    expect((await stack.disarm()).calls.map(({ substitute }) => substitute.result)).toEqual(seen);
  });

  test('a hold ends when the caller gives up', async () => {
    const { stack, client } = await faulted('timeout', { holdLimitMs: 600_000 });
    const { call } = start(client, 'Charge', numbered);
    await stack.holding();
    call.cancel();
    expect(await stack.recorded()).toMatchObject([{ ending: 'abandoned', fault: 'timeout' }]);
  });

  test('finds its call among siblings by the content of the message', async () => {
    const { client } = await faulted('error', { content: { 'body.sku': 'B2' }, protos });
    const outcomes = await Promise.all(['A1', 'B2'].map((sku) => rpc(client, 'Charge', { sku })));
    expect(outcomes.map(({ status }) => status)).toEqual(['OK', 'UNAVAILABLE']);
  });

  test('corrupt turns a message without fields into one that cannot be read', async () => {
    const { client } = await faulted('corrupt');
    expect((await rpc(client, 'Charge', {})).status).toBe('INTERNAL');
  });

  test.each(['customer-retry', 'customer-double'])('%s sends an entry RPC twice', async (fault) => {
    const till = await startTill();
    const rig = new Rig();
    const port = await rig.through(CALLER, 'inbound', till.port, { service: null });
    const entry = target({ parent: null, from: 'test', to: CALLER, protocol: 'grpc', fault });
    const metadata = [['heckler-execution', await rig.arm({ targets: [entry] })]];
    const { outcome } = start(clientOf(port), 'Charge', { sku: 'hang' }, { metadata });
    await until(() => till.waiting.length === (fault === 'customer-double' ? 2 : 1));
    till.waiting[0].reply(null, { sku: 'first' });
    (await until(() => till.waiting[1])).reply(null, { sku: 'second' });
    const [{ sku }] = (await outcome).replies;
    expect(fault === 'customer-double' ? ['first', 'second'] : ['second']).toContain(sku);
    expect((await rig.disarm()).fired).toEqual(['faulted']);
  });
});

describe('a fault on a stream', () => {
  const four = { sku: 'A1', count: 4 };

  test.each([
    ['ListItems', four],
    ['Collect', [four, four]],
    ['Haggle', [four]],
  ])('lands before or after the work of %s', async (method, request) => {
    for (const [fault, done] of [
      ['error', 0],
      ['reply-error', 1],
    ]) {
      const { till, client } = await faulted(fault);
      expect(await rpc(client, method, request)).toMatchObject({
        status: 'UNAVAILABLE',
        replies: [],
      });
      expect(till.received).toHaveLength(done);
    }
  });

  test('truncate lets half of the messages through', async () => {
    const { client } = await faulted('truncate');
    const { status, replies } = await rpc(client, 'ListItems', four);
    expect([status, replies.length]).toEqual(['INTERNAL', 2]);
  });

  test('reply-lost cuts one that never ends, at both ends', async () => {
    const { till, client } = await faulted('reply-lost');
    const outcome = await rpc(client, 'ListItems', { sku: 'hang', count: 1 });
    expect(outcome).toMatchObject({ status: 'INTERNAL', replies: [] });
    await until(() => till.waiting[0].call.cancelled);
  });

  test.each([
    ['corrupt', undefined],
    ['duplicate', undefined],
    ['duplicate', protos],
  ])('%s does not fire', async (fault, known) => {
    const { till, stack, client } = await faulted(fault, { protos: known });
    expect((await rpc(client, 'ListItems', four)).replies).toHaveLength(4);
    expect(till.received).toHaveLength(1);
    expect((await stack.disarm()).fired).toEqual([]);
  });
});
