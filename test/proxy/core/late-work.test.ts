import { once } from 'node:events';
import { request } from 'node:http';
import { httpDependency } from '../../support/raw-http';
import { keyOf, service, sighted } from './service';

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
