import { proxied } from '../../support/proxied';
import { bothEnds, get, ok, post, rawServer, withoutMark } from '../../support/raw-http';

const CHUNKED = 'Transfer-Encoding: chunked\r\n\r\n';
const UPGRADE = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';
const [END, RESET] = [Symbol('end'), Symbol('reset')];

/** Each step is said by the client (`>`) or the server (`<`), and must arrive before the next. */
const CONVERSATIONS = {
  'odd request targets': [
    ['>', get('//a/../b/%7Ec%2f;x=1?q=%zz&&r==')],
    ['<', ok('1')],
    ['>', 'OPTIONS * HTTP/1.1\r\nHost: shop\r\n\r\n'],
    ['<', ok('2')],
    ['>', get('http://shop/absolute')],
    ['<', ok('3')],
  ],
  'the case, order, spacing and duplicates of headers': [
    ['>', get('/', 'x-B: 1\r\nX-a:2\r\nx-B:   3 \r\nEmpty:\r\nLatin: caf\xe9\r\n')],
    [
      '<',
      'HTTP/1.1 200 Fine Thanks\r\nset-COOKIE: a\r\nSet-Cookie: b\r\ncontent-length: 0\r\n\r\n',
    ],
  ],
  'chunks, their extensions, and trailers both ways': [
    ['>', `POST / HTTP/1.1\r\nTrailer: Sum\r\n${CHUNKED}3;x=y\r\nabc\r\n`],
    ['>', '00A\r\n0123456789\r\n0\r\nSum: 13\r\n\r\n'],
    ['<', `HTTP/1.1 200 OK\r\n${CHUNKED}1\r\nz\r\n`],
    ['<', '0\r\nSum: 1\r\n\r\n'],
  ],
  'Expect, and interim replies asked for or not': [
    ['>', 'PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n'],
    ['<', 'HTTP/1.1 100 Continue\r\n\r\n'],
    ['>', 'hi'],
    ['<', 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n'],
    ['<', ok('1')],
    ['>', get('/')],
    ['<', `HTTP/1.1 100 Continue\r\n\r\n${ok('2')}`],
  ],
  'replies that declare a length but have no body': [
    ['>', 'HEAD / HTTP/1.1\r\n\r\n'],
    ['<', 'HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n'],
    ['>', get('/')],
    ['<', 'HTTP/1.1 304 Not Modified\r\nContent-Length: 500\r\n\r\n'],
    ['>', get('/')],
    ['<', 'HTTP/1.1 204 No Content\r\n\r\n'],
    ['>', get('/')],
    ['<', ok('last')],
  ],
  'a body ended by close': [
    ['>', 'GET / HTTP/1.0\r\n\r\n'],
    ['<', 'HTTP/1.0 200 OK\r\n\r\nall '],
    ['<', 'of it'],
    ['<', END],
  ],
  'pipelined requests': [
    ['>', `${get('/1')}HEAD /2 HTTP/1.1\r\n\r\n${post('/3', 'abc')}`],
    ['<', `${ok('1')}HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n${ok('3')}`],
  ],
  'a reply after the client half-closes': [
    ['>', get('/')],
    ['>', END],
    ['<', ok('still here')],
    ['<', END],
  ],
  'a reply before the request has ended': [
    ['>', 'POST / HTTP/1.1\r\nContent-Length: 6\r\n\r\nabc'],
    ['<', 'HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n'],
    ['>', `def${get('/')}`],
    ['<', ok('next')],
  ],
  'an event stream, event by event': [
    ['>', get('/events', 'Accept: text/event-stream\r\n')],
    ['<', `HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n${CHUNKED}`],
    ['<', '9\r\ndata: 1\n\n\r\n'],
    ['<', '9\r\ndata: 2\n\n\r\n'],
  ],
  'an upgrade that is declined': [
    ['>', get('/', UPGRADE)],
    ['<', ok('no')],
    ['>', post('/', 'abc', 'Connection: Upgrade\r\nUpgrade: websocket\r\n')],
    ['<', ok('only offered', 'Connection: Upgrade\r\nUpgrade: h2\r\n')],
    ['>', get('/')],
    ['<', ok('plain')],
  ],
  'a leading empty line, and replies with bare line feeds': [
    ['>', `\r\n${get('/')}`],
    ['<', 'HTTP/1.1 200 OK\nContent-Length: 1\n\nx'],
    ['>', get('/')],
    ['<', 'HTTP/1.1 204 No Content\n\n'],
  ],
  'a reply that nobody asked for': [
    ['>', get('/')],
    ['<', ok('1')],
    ['<', 'HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n'],
    ['<', END],
  ],
  'a client that aborts in mid-request': [
    ['>', 'POST / HTTP/1.1\r\nContent-Length: 6\r\n\r\nabc'],
    ['>', RESET],
  ],
  'a client that aborts in mid-reply': [
    ['>', get('/')],
    ['<', 'HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nabc'],
    ['>', RESET],
  ],
  'a server that aborts in mid-reply': [
    ['>', get('/')],
    ['<', 'HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nabc'],
    ['<', RESET],
  ],
  'a server that closes without replying': [
    ['>', get('/')],
    ['<', END],
  ],
};

/** These leave HTTP, or never were HTTP, and so must be listed. */
const UNREAD = {
  'an accepted upgrade': [
    'HTTP upgrade',
    ['>', get('/', UPGRADE)],
    ['<', `HTTP/1.1 101 Switching Protocols\r\n${UPGRADE}\r\n\x81\x02hi`],
    ['>', '\x88\x00\xff'],
    ['>', END],
    ['<', 'bye'],
    ['<', END],
  ],
  'a CONNECT tunnel': [
    'HTTP upgrade',
    ['>', 'CONNECT shop:443 HTTP/1.1\r\n\r\n'],
    ['<', 'HTTP/1.1 200 OK\r\n\r\n'],
    ['>', '\x16\x03\x01'],
    ['<', '\x16\x03\x03'],
    ['<', RESET],
  ],
  'a request with two lengths': [
    'malformed HTTP',
    ['>', post('/', 'abc', 'Content-Length: 4\r\n')],
    ['<', 'HTTP/1.1 400 Bad Request\r\n\r\n'],
    ['<', END],
  ],
  'a request with bare line feeds': ['malformed HTTP', ['>', 'GET / HTTP/1.1\n\n'], ['<', ok('')]],
  'a reply that is not HTTP': ['malformed HTTP', ['>', get('/')], ['<', 'ICY 200\r\n'], ['>', '?']],
  'an unknown protocol whose client speaks first': [
    'unknown protocol',
    ['>', 'AMQP\x00\x01\x00\x00'],
    ['>', END],
    ['<', '\x01\x00'],
    ['<', END],
  ],
  'an unknown protocol whose server speaks first': [
    'unknown protocol',
    ['<', 'SSH-2.0-OpenSSH_9.2\r\n'],
    ['>', '\x01\x02'],
    ['>', RESET],
  ],
  'an opening that could still become HTTP': ['unknown protocol', ['>', 'GE'], ['<', 'what?']],
  TLS: ['TLS', ['>', '\x16\x03\x01\x02\x00\x01'], ['<', '\x16\x03\x03'], ['<', RESET]],
};

async function play(stack, dependency, steps) {
  const { client, server } = await bothEnds(stack.port, dependency);
  const said = { '>': '', '<': '' };
  for (const [direction, step] of steps) {
    const [speaker, listener] = direction === '>' ? [client, server] : [server, client];
    if (typeof step === 'string') {
      speaker.send(step);
      said[direction] += step;
      await listener.when(() => withoutMark(listener.text).length >= said[direction].length);
      expect(withoutMark(listener.text)).toBe(said[direction]);
    } else {
      speaker.socket[step === END ? 'end' : 'resetAndDestroy']();
      expect(await listener.closes()).toBe(step.description);
    }
  }
}

describe.each([
  ['direct', 0, false],
  ['through one recording sidecar', 1, true],
  ['through two recording sidecars', 2, true],
  ['through two idle sidecars', 2, false],
])('%s', (_, sidecars, armed) => {
  async function run(steps) {
    const dependency = await rawServer();
    const stack = await proxied(dependency.port, { sidecars });
    if (armed) await stack.arm();
    await play(stack, dependency, steps);
    if (!armed) await stack.arm();
    return { ...(await stack.disarm()), port: dependency.port };
  }

  test.each(Object.entries(CONVERSATIONS))('keeps %s', async (_, steps) => {
    const { calls, tally } = await run(steps);
    const sent = steps.flatMap(([direction, step]) => (direction === '>' ? [String(step)] : []));
    expect(calls).toHaveLength(armed ? sent.join('').match(/ HTTP\/1\./g).length : 0);
    expect(tally?.blindSpots ?? []).toEqual([]);
  });

  test.each(Object.entries(UNREAD))('passes and lists %s', async (_, [reason, ...steps]) => {
    const { tallies, port } = await run(steps);
    const listed = Object.values(tallies).flatMap((tally) => tally.blindSpots);
    expect(listed).toMatchObject(
      sidecars ? [{ from: 'app', to: `dependency:${port}`, reason }] : [],
    );
  });
});
