import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import {
  closestPair,
  scriptOf,
  withoutAssets,
} from '../../../controller/analysis/screening/script';
import { madeLike } from '../../../controller/runtime/screening/made-values';
import { Replay } from '../../../controller/runtime/screening/replay';

const base64 = (body = '') => Buffer.from(body).toString('base64');
const FORM = [['content-type', 'application/x-www-form-urlencoded']];

/** Each step is a request as `POST /path`, and what it and its reply hold. */
const runOf = (steps) =>
  steps.map(({ sent, headers = [], body, got, gotHeaders = [], ...more }, at) => ({
    ...{ service: 'shop', port: 80, protocol: 'http', partial: false, headers, body: base64(body) },
    ...{ method: sent.split(' ')[0], target: sent.split(' ')[1], write: !sent.startsWith('GET') },
    ...{ startedAt: 10 * at, endedAt: 10 * at + 5, ...more },
    reply: { status: '200', headers: gotHeaders, body: base64(got) },
  }));

const scriptFor = (testOf, values = [['one'], ['two']]) =>
  scriptOf(values.map((its) => runOf(testOf(...its))) as never);

/** Replays a script against a server that gives these bodies in turn. */
async function replayed(script, bodies) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ url: request.url, body: await text(request), headers: request.headers });
    response.end(bodies[seen.length - 1]);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const env = { HECKLER_URL_SHOP_80: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const steps = script.steps.map((step) => ({
    ...step,
    request: { ...step.request, headers: [['host', 'shop'], ...step.request.headers] },
  }));
  const replay = new Replay(steps, new Set(), 60_000);
  await replay.run({ env, execution: 'now', signal: new AbortController().signal });
  server.close();
  return { seen, replay };
}

test('a value that follows a reply is read from it, and written as its field escapes it', async () => {
  const testOf = (token) => [
    { sent: 'GET /key', got: JSON.stringify({ key: token }) },
    {
      sent: `POST /a?${new URLSearchParams({ key: token })}`,
      body: JSON.stringify({ key: token }),
    },
    { sent: 'POST /b', headers: FORM, body: `x=%7e&${new URLSearchParams({ key: token })}` },
  ];
  const script = scriptFor(testOf, [['k1+x/='], ['"k2"&y']]);
  const property = fc.asyncProperty(fc.string({ minLength: 1 }), async (key) => {
    const { seen } = await replayed(script, [JSON.stringify({ key })]);
    const [, json, form] = seen;
    expect(new URLSearchParams(json.url.slice(3)).get('key')).toBe(key);
    expect(JSON.parse(json.body)).toEqual({ key });
    expect(form.body).toBe(`x=%7e&${new URLSearchParams({ key })}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test("a token is found within a mail's text, and put within a header", async () => {
  const mail = (token) => JSON.stringify([{ text: `Hi! Go to /verify?t=h.${token} today` }]);
  const script = scriptFor((token) => [
    { sent: 'GET /mail', got: mail(`${token}.${token}s`) },
    { sent: 'GET /me', headers: [['authorization', `Bearer h.${token}.${token}s`]] },
  ]);
  const { seen } = await replayed(script, [mail('new.sig')]);
  expect(seen[1].headers.authorization).toBe('Bearer h.new.sig');
});

test('a value that the test makes is made anew, once for the whole replay', async () => {
  const made = [[randomUUID()], [randomUUID()]];
  const script = scriptFor(
    (name) => [
      { sent: 'POST /users', body: `{"mail":"${name}@example.test"}`, got: `{"name":"${name}"}` },
      { sent: `GET /users/${name}` },
    ],
    made,
  );
  const { seen } = await replayed(script, ['{"name":"other"}']);
  const name = seen[1].url.slice('/users/'.length);
  expect(JSON.parse(seen[0].body).mail).toBe(`${name}@example.test`);
  expect([...made.flat(), 'other']).not.toContain(name);
});

test.each([
  ['tag-3fa9c2', 'tag-b07e1d', /^tag-[\da-f]{6}$/],
  ['4821', '9077', /^[1-9]\d{3}$/],
  [`run${Date.now() - 5}`, `run${Date.now()}`, /^run\d{13}$/],
])('a value is made like %s and %s', (one, other, form) => {
  expect(madeLike([one, other])).toMatch(form);
});

test('two ids that went together, and no longer do, leave the replay unsure', async () => {
  const script = scriptFor(
    (id) => [{ sent: 'POST /orders', got: `{"id":${id},"line":${id}}` }, { sent: `GET /x/${id}` }],
    [['1'], ['2']],
  );
  expect((await replayed(script, ['{"id":7,"line":7}'])).seen[1].url).toBe('/x/7');
  const { seen, replay } = await replayed(script, ['{"id":7,"line":9}']);
  expect([seen.length, replay.isUnsure]).toEqual([1, true]);
});

test('a replay polls as the test did, and stops at a reply of another form', async () => {
  const [busy, done] = ['{"state":"busy"}', '{"state":"done"}'];
  const script = scriptFor(() => [
    ...[busy, done].map((got) => ({ sent: 'GET /job', got })),
    { sent: 'GET /result', got: '{"total":1}' },
    { sent: 'GET /more' },
  ]);
  const { seen } = await replayed(script, [busy, done, '{"errors":["no"]}']);
  expect(seen.map(({ url }) => url)).toEqual(['/job', '/job', '/result']);
});

test("a browser's assets are left out, unless they cause a call", () => {
  const assets = ['GET /a.css', 'GET /b.css?v=1'].map((sent) => ({
    sent,
    headers: [['Sec-Fetch-Dest', 'style']],
  }));
  const records = [
    { key: 'b', parentKey: null, operation: 'GET /b.css' },
    { key: 'c', parentKey: 'b' },
  ];
  const kept = withoutAssets(runOf([{ sent: 'GET /' }, ...assets]), records as never);
  expect(kept.map(({ target }) => target)).toEqual(['/', '/b.css?v=1']);
});

test.each([
  [/at once/, () => [{ sent: 'POST /a', endedAt: 99 }, { sent: 'GET /b' }]],
  [/clean up/, () => [{ sent: 'POST /a' }, { sent: 'DELETE /a' }]],
  [/stream/, () => [{ sent: 'GET /a', partial: true }]],
  [/more than HTTP/, () => [{ sent: 'POST /a', protocol: 'grpc' }]],
  [/differ from run to run/, (run) => [{ sent: run === 'one' ? 'GET /a' : 'PUT /a' }]],
])('a test is refused with %s', (why, testOf) => {
  expect(scriptFor(testOf)).toEqual({ why: expect.stringMatching(why) });
});

test("an upload's boundary stays the same in its header and its body", async () => {
  const testOf = (boundary, name) => [
    {
      sent: 'POST /files',
      headers: [['content-type', `multipart/form-data; boundary=----${boundary}`]],
      body: `------${boundary}\r\nContent-Disposition: form-data; name="title"\r\n\r\n${name}\r\n------${boundary}--\r\n`,
    },
  ];
  const script = scriptFor(testOf, [
    ['FormAbc123', 'scan-41c9'],
    ['FormXyz789', 'scan-7d02'],
  ]);
  const [{ headers, body }] = (await replayed(script, ['{}'])).seen;
  const form = await new Response(body, { headers }).formData();
  expect(form.get('title')).toMatch(/^scan-[\da-f]{4}$/);
});

test('a request that only the last run ends with is left out of the script', () => {
  const run = (...sent) => runOf(sent.map((it) => ({ sent: it })));
  const runs = [run('GET /a'), run('GET /a'), run('GET /a', 'GET /beacon')];
  expect(closestPair(runs as never)).toEqual(runs.slice(0, 2));
});
