import { randomBytes } from 'node:crypto';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { CAPTURE_LIMIT } from '../../../wire/call';
import { kept } from '../../support/kept';
import { proxied } from '../../support/proxied';
import { bothEnds, get, ok, post, rawServer, withoutMark } from '../../support/raw-http';

/** The record of one exchange, after checking that its bytes passed unchanged. */
async function record(request, reply, settings = {}) {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port);
  await stack.arm(settings);
  const { client, server } = await bothEnds(stack.port, dependency);
  client.send(request);
  await server.when(() => withoutMark(server.text) === request);
  server.socket.end(reply, 'latin1');
  await client.closes();
  expect(client.text === reply).toBe(true);
  const { calls, tally } = await stack.disarm();
  return { ...calls[0], tally, published: JSON.stringify([calls.map(kept), tally.sightings]) };
}

const replyTo = async (bytes, fields) =>
  (await record(get('/'), ok(bytes.toString('latin1'), fields))).reply;

test('no planted secret is in a record, and ordinary values stay readable', async () => {
  const call = await record(
    post(
      '/reset/PLANTED-7?api_key=PLANTED&order=17',
      '{"card":"4242 4242 4242 4242","user":{"password":"PLANTED"},"idempotency_key":"key-1"}',
      'Authorization: Basic PLANTED\r\nCookie: sid=PLANTED\r\nX-Api-Key: PLANTED\r\nIdempotency-Key: key-2\r\n',
    ),
    ok('access_token=PLANTED&id=9', 'Set-Cookie: a=PLANTED\r\nLocation: //x/?token=PLANTED\r\n'),
    { redact: ['PLANTED-\\d'] },
  );
  expect(call.published).not.toMatch(/PLANTED|4242 /);
  expect(call.tally.secrets).toEqual(
    expect.arrayContaining(['PLANTED-7', 'PLANTED', 'sid=PLANTED', '4242 4242 4242 4242']),
  );
  expect(call).toMatchObject({
    operation: 'POST /reset/[redacted]',
    query: 'api_key=[redacted]&order=17',
    reply: { body: 'access_token=[redacted]&id=9' },
  });
  expect(JSON.parse(call.request.body).idempotency_key).toBe('key-1');
  expect(call.request.headers).toContainEqual(['Idempotency-Key', 'key-2']);
});

test('a sighting is redacted too', async () => {
  const settings = { redact: ['PLANTED'], noise: [{ from: 'app' }] };
  const { tally } = await record(get('/poll/PLANTED'), ok(''), settings);
  expect(tally.sightings).toMatchObject([{ operation: 'GET /poll/[redacted]' }]);
});

test('capture stops at the limit, and a secret that it cuts through is still redacted', async () => {
  const body = `{"pad":"${'x'.repeat(CAPTURE_LIMIT - 26)}","token":"PLANTED-AND-MORE"}`;
  const reply = await replyTo(body);
  expect(reply).toMatchObject({ size: body.length, truncated: true });
  expect(reply.body.slice(-20)).toBe('"token":"[redacted]"');
});

test('a character that the limit cuts through does not make text binary', async () => {
  const reply = await replyTo(Buffer.from(`x${'é'.repeat(CAPTURE_LIMIT)}`));
  expect(reply.body).toMatch(/^xé+$/);
});

test('a reply that is cut short is recorded as far as it came', async () => {
  expect(await record(get('/'), ok('abcdef').slice(0, -3))).toMatchObject({
    ending: 'reset',
    reply: { body: 'abc', truncated: true },
  });
});

describe.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { 1: 2 } })],
])('%s', (encoding, compress) => {
  const decoded = (text) => replyTo(compress(text), `Content-Encoding: ${encoding}\r\n`);

  test('is decoded, then redacted', async () => {
    expect(await decoded('{"secret":"x"}')).toMatchObject({
      body: '{"secret":"[redacted]"}',
      truncated: false,
    });
  });

  test('is decoded only as far as the limit', async () => {
    const text = randomBytes(CAPTURE_LIMIT * 2).toString('hex');
    const { body, truncated } = await decoded(text);
    expect([body.length, body.slice(0, 12), truncated]).toEqual([
      CAPTURE_LIMIT,
      text.slice(0, 12),
      true,
    ]);
    const bomb = await decoded('z'.repeat(20_000_000));
    expect(bomb.body.length).toBeLessThanOrEqual(CAPTURE_LIMIT);
    expect(bomb.truncated).toBe(true);
  });
});

test.each([
  ['binary data', ''],
  ['a broken encoding', 'Content-Encoding: gzip\r\n'],
  ['an unknown encoding', 'Content-Encoding: zstd\r\n'],
])('%s is only described', async (_, fields) => {
  const reply = await replyTo(Buffer.from([0x89, 0x50, 0, 0xff]), fields);
  expect(reply.body).toBe('[binary, 4 bytes]');
});
