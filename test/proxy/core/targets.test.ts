import { target } from '../../support/proxied';
import { service } from './service';

const entry = (id, operation) => target({ id, parent: null, from: 'test', to: 'app', operation });

/** The statuses that the calls get under one entry request. A call is a path, or a path and body. */
async function statuses(targets, calls, settings = {}) {
  const app = await service();
  const mark = await app.arm({ targets: [entry('entry', '.*'), ...targets], ...settings });
  await app.enter('/checkout', { mark });
  const seen = [];
  for (const [path, body] of calls.map((call) => [call].flat())) {
    seen.push(await app.call(path, {}, body));
  }
  return { seen, ...(await app.disarm()) };
}

const failing = (overrides) => target({ fault: 'error', ...overrides });

test('a fault lands on the planned occurrence of a whole operation, and no other', async () => {
  const { seen } = await statuses(
    [failing({ operation: 'GET /seats/[^/]+', except: ['GET /seats/free'], occurrence: 2 })],
    ['/seats/1', '/seats/1/hold', '/seats/free', '/seats/2', '/seats/3'],
  );
  expect(seen).toEqual([200, 200, 200, 503, 200]);
});

test('content tells siblings apart, by query or by body', async () => {
  const { seen } = await statuses(
    [
      failing({ id: 'q', content: { 'query.seat': 'B\\d' } }),
      failing({ id: 'b', content: { 'body.to.0': 'ann', 'body.copy': '' }, fault: 'error:500' }),
    ],
    [
      '/a?seat=A1',
      '/a?seat=B2',
      ['/b', '{"to":["bob"]}'],
      ['/b', '{"to":["ann"],"copy":1}'],
      ['/b', '{"to":["ann"]}'],
    ],
  );
  expect(seen).toEqual([200, 503, 200, 200, 500]);
});

test("content that is another call's is passed over", async () => {
  const { seen } = await statuses(
    [failing({ content: { 'body.user': '.+' }, exceptContent: [{ 'body.user': 'admin' }] })],
    ['admin', 'ann'].map((user) => ['/login', JSON.stringify({ user })]),
  );
  expect(seen).toEqual([200, 503]);
});

test('content is matched as it was recorded, redacted', async () => {
  const { seen } = await statuses(
    [failing({ content: { 'body.password': '\\[redacted\\]' } })],
    [['/login', '{"password":"hunter2"}']],
  );
  expect(seen).toEqual([503]);
});

test('an outage hits every later occurrence, of which only the first is the target', async () => {
  const { seen, calls, fired } = await statuses(
    [failing({ fault: 'outage', operation: 'GET /a', occurrence: 2 })],
    ['/a', '/a', '/b', '/a'],
  );
  expect([seen, fired]).toEqual([[200, 503, 200, 503], ['faulted']]);
  expect(calls.filter((call) => call.fault).map((call) => call.target)).toEqual([
    'faulted',
    undefined,
  ]);
});

test('a code that the protocol does not define never fires', async () => {
  const result = await statuses([failing({ fault: 'error:UNAVAILABLE' })], ['/a']);
  expect(result).toMatchObject({ seen: [200], fired: [] });
});

test('only calls under the planned parent fit, and each parent counts its own', async () => {
  const app = await service();
  const mark = await app.arm({ targets: [entry('entry', 'GET /b'), failing({})] });
  const parents = [await app.enter('/a', { mark }), await app.enter('/b', { mark })];
  const marks = [...parents.map((parent) => parent.mark), `${mark};elsewhere;entry`];
  const seen = [];
  for (const it of [...marks, ...marks])
    seen.push(await app.call('/', { 'heckler-execution': it }));
  expect(seen).toEqual([200, 503, 503, 200, 200, 200]);
});

test('the mark carries the matched target to the next hop', async () => {
  const app = await service();
  const mark = await app.arm({ targets: [entry('entry', '.*'), target({ id: 'middle' })] });
  await app.enter('/checkout', { mark });
  await app.call('/a');
  expect(app.received[0].headers['heckler-execution']).toMatch(/;middle$/);
});
