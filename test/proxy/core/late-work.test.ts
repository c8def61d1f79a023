import { once } from 'node:events';
import { request } from 'node:http';
import { until } from '../../support/heckler';
import { httpDependency } from '../../support/raw-http';
import { keyOf, send, service, sighted } from './service';

/** With no settle window, every call after a reply is late. */
async function answered(requests, lateWork = {}) {
  const app = await service();
  const execution = await app.arm({
    settleMs: 0,
    noise: [{ operation: 'GET /poll' }],
    lateWork: { origins: [], jobTables: [], ...lateWork },
  });
  const keys = [];
  for (const [path, body, marked = true] of requests) {
    const entry = await app.enter(path, { mark: marked ? execution : undefined, body });
    await entry.reply();
    keys.push(marked && keyOf(entry));
  }
  return { app, keys };
}

test('a late call goes to the request that had its id, or else to the latest write', async () => {
  const { app, keys } = await answered([
    ['/first', 'order=ord_10001'],
    ['/second', 'order=ord_10002'],
    ['/read'],
  ]);
  await app.call('/receipt', {}, '{"text":"Thanks for ord_10001."}');
  await app.call('/survey', {}, 'How was it?');
  await app.call('/poll');
  const result = await app.disarm();
  expect(result.calls).toMatchObject([
    { operation: 'POST /receipt', parentKey: keys[0], attribution: 'value' },
    { operation: 'POST /survey', parentKey: keys[1], attribution: 'elimination' },
  ]);
  expect(sighted(result)).toEqual(['app GET /poll: noise']);
});

test('the call after one that a value has named is the next step of the same work', async () => {
  const app = await service();
  const worker = await app.through('worker', 'outbound', (await httpDependency()).port, {
    service: 'bank',
  });
  const mark = await app.arm({ settleMs: 60_000, lateWork: { origins: [], jobTables: [] } });
  const first = await app.enter('/first', { mark, body: 'order=ord_10001' });
  await first.reply();
  await (await app.enter('/second', { mark, body: 'order=ord_10002' })).reply();
  await app.status();

  await send(worker, '/refund', {}, 'order=ord_10001');
  await send(worker, '/status', {}, 'refunded');
  const { calls } = await app.disarm();
  expect(calls.map(({ parentKey }) => parentKey)).toEqual([keyOf(first), keyOf(first)]);
});

test("an unmarked request's late call is only sighted, though a marked one has come since", async () => {
  const { app } = await answered([
    ['/signup', 'email=ada%40example.com', false],
    ['/order', 'item=mug'],
  ]);
  await app.call('/welcome', {}, '{"to":"ada@example.com"}');
  const result = await app.disarm();
  expect(result.calls).toEqual([]);
  expect(sighted(result)).toContain('app POST /welcome: unmarked');
});

test('a call past the window that the user gave is background', async () => {
  const { app } = await answered([['/order', 'order=ord_10001']], { reachMs: 0 });
  await app.call('/receipt', {}, 'ord_10001');
  expect(sighted(await app.disarm())).toEqual(['app POST /receipt: background']);
});

test('a late upload that never ends is not kept from its receiver', async () => {
  const { app } = await answered([['/order', 'item=mug']]);
  const { port, server } = await httpDependency();
  const out = await app.through('app', 'outbound', port, { service: 'logs' });
  const upload = request({ host: '127.0.0.1', port: out, method: 'POST', path: '/lines' });
  upload.on('error', () => {}).write('a first line');
  const [{ url }] = await once(server, 'request');
  upload.destroy();
  expect(url).toBe('/lines');
});

test('a request that a gateway sends on waits for a webhook, though not for ever', async () => {
  const app = await service({ handle: ({ url }, reply) => url === '/slow' || reply.end() });
  const execution = await app.arm({ lateWork: { origins: [], jobTables: [] } });
  const order = await app.enter('/order', { mark: execution, body: 'item=mug' });
  await app.call('/charges', {}, 'amount=5');
  await order.reply();

  const sentAt = performance.now();
  const mark = `${app.received[0].headers['heckler-execution']}/hook`;
  const webhook = await app.enter('/hook', { from: 'other', mark, body: 'paid' });
  app.call('/slow', { 'heckler-execution': webhook.mark }).catch(() => {});
  await until(() => app.received[1]);
  await app.enter('/status', { from: 'other', mark: `${execution};read/onward` });
  expect(performance.now() - sentAt).toBeGreaterThan(190);
});
