import fc from 'fast-check';
import { proxied, writeSplit } from '../../support/proxied';
import { bothEnds, get, ok, post, rawServer, withoutMark } from '../../support/raw-http';

const SEED = 20_261;
const chunks = (pieces) =>
  pieces.map((piece) => `${piece.length.toString(16)}\r\n${piece}\r\n`).join('');

/** Bodies are made of pieces that look like framing, to catch a parser that goes by looks. */
const body = fc
  .record({
    pieces: fc.array(fc.constantFrom('a', '\r\n\r\n', '0\r\n', 'GET / HTTP/1.1\r\n', '{"n":1}'), {
      maxLength: 4,
    }),
    framing: fc.constantFrom('length', 'chunks', 'trailers'),
  })
  .map(({ pieces, framing }) => {
    const text = pieces.join('');
    if (framing === 'length') return { text, head: `Content-Length: ${text.length}`, wire: text };
    const trailers = framing === 'trailers' ? 'Sum: 1\r\n' : '';
    return {
      text,
      head: 'Transfer-Encoding: chunked',
      wire: `${chunks(pieces)}0\r\n${trailers}\r\n`,
    };
  });

const exchange = fc.record({
  method: fc.constantFrom('GET', 'HEAD', 'POST', 'DELETE'),
  path: fc.constantFrom('/', '/a/1', '//b'),
  request: body,
  interim: fc.boolean(),
  status: fc.constantFrom(200, 404, 500),
  reply: body,
});

const requestOf = ({ method, path, request }) =>
  `${method} ${path} HTTP/1.1\r\n${request.head}\r\n\r\n${request.wire}`;
const replyOf = ({ method, interim, status, reply }) =>
  `${interim ? 'HTTP/1.1 103 Early Hints\r\n\r\n' : ''}HTTP/1.1 ${status} X\r\n${reply.head}\r\n\r\n${method === 'HEAD' ? '' : reply.wire}`;

/** Sends each stream in pieces and closes it, and checks that the same bytes come out. */
async function relay(stack, dependency, { requests, replies, seed }) {
  await stack.arm();
  const { client, server } = await bothEnds(stack.port, dependency);
  const pass = async (from, to, text) => {
    await writeSplit(from.socket, Buffer.from(text, 'latin1'), seed, 1 + (seed % 40));
    from.socket.end();
    await to.closes();
    expect(withoutMark(to.text)).toBe(text);
  };
  await pass(client, server, requests);
  await pass(server, client, replies);
  return (await stack.disarm()).calls;
}

test('a stream split anywhere gives the same calls and the same bytes', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port, { sidecars: 2 });
  const conversation = fc.array(exchange, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(conversation, fc.nat(), async (exchanges, seed) => {
      const calls = await relay(stack, dependency, {
        requests: exchanges.map(requestOf).join(''),
        replies: exchanges.map(replyOf).join(''),
        seed,
      });
      expect(calls).toMatchObject(
        exchanges.map(({ method, path, request, status, reply }) => ({
          operation: `${method} ${path}`,
          request: { body: request.text, size: request.text.length, truncated: false },
          reply: { result: String(status), body: method === 'HEAD' ? '' : reply.text },
        })),
      );
    }),
    { seed: SEED, numRuns: 60 },
  );
});

test('a damaged stream passes unchanged', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port, { sidecars: 2 });
  const junk = fc.oneof(
    fc.constantFrom('', '\r', '\n', ':', ' ', '\0', 'ffffffffffffffffff', 'Content-Length: -1\r\n'),
    fc.string({ unit: fc.integer({ min: 0, max: 255 }).map((it) => String.fromCharCode(it)) }),
  );
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(3), junk), { maxLength: 3 });
  const damaged = (text, edits) =>
    edits.reduce((result, [place, removed, added]) => {
      const at = place % result.length;
      return result.slice(0, at) + added + result.slice(at + removed);
    }, text);
  await fc.assert(
    fc.asyncProperty(exchange, damage, damage, fc.nat(), async (one, up, down, seed) => {
      await relay(stack, dependency, {
        requests: get('/first') + damaged(requestOf(one) + post('/', 'abc'), up),
        replies: damaged(ok('first') + replyOf(one) + ok('abc'), down),
        seed,
      });
    }),
    { seed: SEED, numRuns: 120 },
  );
  const { tally } = await stack.arm().then(() => stack.disarm());
  expect(tally.blindSpots.map((spot) => spot.reason)).toEqual(['malformed HTTP']);
});

test('a head that never ends is passed on, not kept', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port);
  const { client, server } = await bothEnds(stack.port, dependency);
  const endless = `GET / HTTP/1.1\r\nCookie: ${'x'.repeat(2_000_000)}`;
  client.send(endless);
  await server.when(() => server.text.length === endless.length);
  expect(server.text === endless).toBe(true);
});
