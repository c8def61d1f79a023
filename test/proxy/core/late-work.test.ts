import { once } from 'node:events';
import { request } from 'node:http';
import { until } from '../../support/heckler';
import { httpDependency } from '../../support/raw-http';
import { keyOf, service, sighted } from './service';

/** With no settle window, every call after a reply is late. */
async function answered(requests, lateWork = {}, handle = undefined) {
  const app = await service({ handle });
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

test('a call that comes while work that a value has named goes on is its next step', async () => {
  const handle = ({ url }, reply) => url === '/refund' || reply.end();
  const requests = [
    ['/first', 'order=ord_10001'],
    ['/second', 'order=ord_10002'],
  ];
  const { app, keys } = await answered(requests, {}, handle);
  app.call('/refund', {}, 'order=ord_10001').catch(() => {});
  await until(() => app.received[0]);
  await app.call('/status', {}, 'refunded');
  const { calls } = await app.disarm();
  expect(calls.map(({ parentKey }) => parentKey)).toEqual([keys[0], keys[0]]);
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

describe('a request that a gateway sends on', () => {
  async function inWebhook() {
    const app = await service({ handle: ({ url }, reply) => url === '/slow' || reply.end() });
    const execution = await app.arm({ lateWork: { origins: [], jobTables: [] } });
    const order = await app.enter('/order', { mark: execution, body: 'item=mug' });
    await app.call('/charges', {}, 'amount=5');
    await order.reply();
    const mark = `${app.received[0].headers['heckler-execution']}/hook`;
    const webhook = await app.enter('/hook', { from: 'other', mark, body: 'paid' });
    const read = () => app.enter('/status', { from: 'other', mark: `${execution};read/onward` });
    return { app, webhook, read, fromWebhook: { 'heckler-execution': webhook.mark } };
  }

  test('waits for a webhook that is at work, though not for ever', async () => {
    const { app, read, fromWebhook } = await inWebhook();
    app.call('/slow', fromWebhook).catch(() => {});
    await until(() => app.received[1]);
    const askedAt = performance.now();
    await read();
    expect(performance.now() - askedAt).toBeGreaterThan(190);
  });

  test('leaves a moment for what the webhook sends just after its answer', async () => {
    const { app, webhook, read, fromWebhook } = await inWebhook();
    await app.call('/paid', fromWebhook);
    const answeredAt = performance.now();
    await webhook.reply();
    await read();
    expect(performance.now() - answeredAt).toBeGreaterThan(19);
  });
});
