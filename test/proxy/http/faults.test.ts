import { gzipSync } from 'node:zlib';
import { Client } from 'undici';
import { FAULTS } from '../../../wire/faults';
import { until } from '../../support/heckler';
import { proxied, Rig, target } from '../../support/proxied';
import { bothEnds, get, httpDependency, ok, post } from '../../support/raw-http';
import { rawClient, rawServer } from '../../support/raw-http';

const clients = [];
afterEach(() => Promise.all(clients.splice(0).map((client) => client.destroy())));

/** One connection of a real client. `ask` gives the status and body, or how the call failed. */
function caller(port) {
  const client = new Client(`http://127.0.0.1:${port}`);
  clients.push(client);
  const state = { connections: 0 };
  client.on('connect', () => state.connections++);
  const ask = async (options = {}) => {
    let status = 'no reply';
    try {
      const reply = await client.request({ method: 'POST', path: '/pay', body: '10', ...options });
      status = reply.statusCode;
      return `${status} ${await reply.body.text()}`;
    } catch {
      return `${status}, cut`;
    }
  };
  return Object.assign(state, { ask });
}

async function faulted(arming, handle) {
  const dependency = await httpDependency(handle);
  const stack = await proxied(dependency.port, { sidecars: 2 });
  await stack.arm(arming);
  return { stack, handled: dependency.handled };
}

const RECEIPT = '200 {"number":1,"url":"/pay"}';
const REFUSAL = '503 {"error":"Service Unavailable"}';

/** What the caller sees, how often the work is done, the ending, and if the connection lives. */
const EXPECTED = {
  error: [REFUSAL, 0, 'replied', true],
  'error:404': ['404 {"error":"Not Found"}', 0, 'replied', true],
  reset: ['no reply, cut', 0, 'reset', false],
  timeout: ['no reply, cut', 0, 'hold-limit', false],
  'reply-lost': ['no reply, cut', 1, 'reset', false],
  'reply-timeout': ['no reply, cut', 1, 'hold-limit', false],
  'reply-error': [REFUSAL, 1, 'replied', true],
  truncate: ['200, cut', 1, 'reset', false],
  stall: ['200, cut', 1, 'hold-limit', false],
  corrupt: ['200 {"url":null}', 1, 'replied', true],
  'delay:30': [RECEIPT, 1, 'replied', true],
  duplicate: ['200 {"number":2,"url":"/pay"}', 2, 'replied', true],
  outage: [REFUSAL, 0, 'replied', true],
  overtaken: [RECEIPT, 1, 'replied', true],
};

test('the cases below cover every fault on a call', () => {
  const covered = new Set([...Object.keys(EXPECTED), 'crash'].map((fault) => fault.split(':')[0]));
  expect(covered).toEqual(new Set(FAULTS.filter((it) => !it.customer).map((it) => it.name)));
});

test.each(Object.entries(EXPECTED))('%s, at both ends', async (fault, expected) => {
  const [seen, deliveries, ending, survives] = expected;
  const { stack, handled } = await faulted({ fault, operation: 'POST /pay', holdLimitMs: 30 });
  const client = caller(stack.port);

  expect(await client.ask()).toBe(seen);
  expect(handled.map((request) => request.body)).toEqual(Array(deliveries).fill('10'));
  expect(await client.ask({ path: '/next' })).toMatch(/^200 .*next/);
  expect(client.connections).toBe(survives ? 1 : 2);

  const { calls, fired } = await stack.disarm();
  expect(fired).toEqual(['faulted']);
  expect(calls[0]).toMatchObject({ fault, ending, target: 'faulted', request: { body: '10' } });
  expect(calls[0].reply?.body).toBe(
    deliveries ? `{"number":${deliveries},"url":"/pay"}` : undefined,
  );
  const { result, body } = calls[0].substitute ?? calls[0].reply ?? {};
  if (ending === 'replied') expect(`${result} ${body}`).toBe(seen);
  expect(calls[1].fault).toBeUndefined();
});

test('crash has the work done, and the caller killed before it hears of that', async () => {
  const { stack, handled } = await faulted({ fault: 'crash', holdLimitMs: 600_000 });
  const client = await rawClient(stack.port);
  client.send(post('/pay', '10'));
  await until(() => stack.notices.some(({ type }) => type === 'crash'));
  expect([handled.length, client.text]).toEqual([1, '']);
  expect((await stack.disarm()).fired).toEqual(['faulted']);
});

describe('a hold', () => {
  test.each([
    ['timeout', 'end'],
    ['timeout', 'resetAndDestroy'],
    ['reply-timeout', 'end'],
    ['delay:600000', 'end'],
  ])('by %s ends as soon as the caller leaves with %s', async (fault, leave) => {
    const { stack } = await faulted({ fault, holdLimitMs: 600_000 });
    const client = await rawClient(stack.port);
    client.send(get('/'));
    await stack.holding();
    client.socket[leave]();
    expect(await stack.recorded()).toMatchObject([{ fault, ending: 'abandoned' }]);
    expect(await stack.status()).toMatchObject({ holding: 0 });
    expect(client.text).toBe('');
  });

  test('notices a caller that leaves after a large upload', async () => {
    const { stack } = await faulted({ fault: 'timeout', holdLimitMs: 600_000 });
    const client = await rawClient(stack.port);
    client.socket.end(post('/', 'x'.repeat(20_000_000)));
    expect(await stack.recorded()).toMatchObject([{ ending: 'abandoned' }]);
  });

  test("outlasts the dependency's closing of its connection", async () => {
    const dependency = await rawServer();
    const stack = await proxied(dependency.port);
    await stack.arm({ fault: 'delay:600000' });
    const { client, server } = await bothEnds(stack.port, dependency);
    client.send(get('/'));
    await server.hears('\r\n\r\n');
    server.socket.end('HTTP/1.0 200 OK\r\n\r\nlate');
    await stack.holding();
    expect(client).toMatchObject({ text: '', closed: null });

    const { calls } = await stack.disarm();
    expect(calls).toMatchObject([{ ending: 'unfinished', reply: { body: 'late' } }]);
    await client.closes();
    expect(client.text).toBe('HTTP/1.0 200 OK\r\n\r\nlate');
  });
});

describe('an injected error', () => {
  async function answerTo(request, arming) {
    const { stack } = await faulted(arming);
    const client = await rawClient(stack.port);
    client.send(request + get('/last', 'Connection: close\r\n'));
    await client.closes();
    return client.text;
  }

  test('says when to retry a 429', async () => {
    expect(await answerTo(get('/'), { fault: 'error:429' })).toContain('\r\nRetry-After: 1\r\n');
  });

  test('carries the configured reply for its status, or else the default one', async () => {
    const errorReplies = {
      429: { body: 'slow down', headers: { 'retry-after': '7', 'Content-Length': '1' } },
      default: { body: '{"code":"busy"}' },
    };
    expect(await answerTo(get('/'), { fault: 'error:429', errorReplies })).toMatch(
      /^[^\n]+\nretry-after: 7\r\nContent-Type: text\/plain\r\nContent-Length: 9\r\n.*\r\n\r\nslow downHTTP/,
    );
    expect(await answerTo(get('/'), { fault: 'error', errorReplies })).toContain('{"code":"busy"}');
  });

  test('has no body when it answers HEAD', async () => {
    const text = await answerTo('HEAD / HTTP/1.1\r\n\r\n', { fault: 'error' });
    expect(text).toMatch(/^HTTP\/1.1 503 [^{]+\r\n\r\nHTTP\/1.1 200/);
  });

  test('closes the connection of a caller that asked for that', async () => {
    const text = await answerTo('GET / HTTP/1.0\r\n\r\n', { fault: 'error' });
    expect(text).toMatch(/^HTTP\/1.1 503 .*Connection: close\r\n\r\n{[^}]+}$/s);
  });

  test('swallows all of a large request', async () => {
    const text = await answerTo(post('/', 'x'.repeat(3_000_000)), { fault: 'error' });
    expect(text).toMatch(/^HTTP\/1.1 503 .*{"number":1,"url":"\/last"}$/s);
  });

  test.each(['error', 'reply-error'])('by %s keeps its place in a pipeline', async (fault) => {
    const text = await answerTo(get('/1') + get('/2'), { fault, occurrence: 2 });
    expect(text.match(/HTTP\/1.1 \d+|\/\w+(?="})/g).join(' ')).toBe(
      'HTTP/1.1 200 /1 HTTP/1.1 503 HTTP/1.1 200 /last',
    );
  });
});

test.each(['error', 'duplicate'])('%s tells a caller with Expect to go on, once', async (fault) => {
  const { stack } = await faulted({ fault });
  const client = await rawClient(stack.port);
  client.send(post('/', '10', 'Expect: 100-continue\r\n').slice(0, -2));
  await client.hears('100 Continue');
  client.send('10');
  await client.hears('}');
  expect(client.text.match(/HTTP\/1.1 \d+/g)).toEqual([
    'HTTP/1.1 100',
    fault === 'error' ? 'HTTP/1.1 503' : 'HTTP/1.1 200',
  ]);
});

test.each([
  ['compressed JSON', gzipSync('[{"id":1,"seat":"A1"}]'), 'gzip', '200 [{"seat":null}]'],
  ['text', 'fine', 'identity', expect.stringMatching(/^200 <html>/)],
])('corrupt gives a well-framed wrong body for %s', async (_, body, encoding, seen) => {
  const { stack } = await faulted({ fault: 'corrupt' }, (_, response) =>
    response.writeHead(200, { 'Content-Encoding': encoding }).end(body),
  );
  expect(await caller(stack.port).ask()).toEqual(seen);
});

test.each(['corrupt', 'duplicate'])('%s leaves an event stream alone', async (fault) => {
  const { stack, handled } = await faulted({ fault }, (_, response) =>
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: 1\n\n'),
  );
  const client = await rawClient(stack.port);
  client.send(get('/events', 'Accept: text/event-stream\r\n'));
  await client.hears('data: 1');
  expect(await stack.disarm()).toMatchObject({ fired: [], calls: [{ ending: 'replied' }] });
  expect(handled).toHaveLength(1);
});

test.each([
  ['a request that offers h2c', 'Connection: Upgrade\r\nUpgrade: h2c\r\n', 'text/plain'],
  ['a request that turns out to open an event stream', '', 'text/event-stream'],
])('duplicate repeats %s', async (_, fields, type) => {
  const { stack } = await faulted({ fault: 'duplicate' }, ({ number }, response) => {
    response.writeHead(200, { 'Content-Type': type }).write(`delivery ${number}`);
    if (type === 'text/plain') response.end();
  });
  const client = await rawClient(stack.port);
  client.send(get('/', fields));
  await client.hears('delivery');
  expect(client.text).toContain('delivery 2');
});

test('a fault on the reply of an endless stream acts on what has arrived', async () => {
  const { stack } = await faulted({ fault: 'truncate' }, (_, response) =>
    response.write('abcdefgh'),
  );
  const client = await rawClient(stack.port);
  client.send(get('/'));
  await client.closes();
  expect(client.text).toMatch(/\r\n\r\n8\r\nabc$/);
  expect((await stack.disarm()).calls).toMatchObject([
    { reply: { body: 'abcdefgh', truncated: true } },
  ]);
});

test('a fault on the reply does not count as fired when no reply comes', async () => {
  const { stack } = await faulted({ fault: 'reply-lost' }, (_, response) => response.destroy());
  expect(await caller(stack.port).ask()).toBe('no reply, cut');
  const { calls, fired } = await stack.disarm();
  expect(fired).toEqual([]);
  expect(calls).toMatchObject([{ target: 'faulted', ending: 'reset', reply: null }]);
  expect(calls[0].fault).toBeUndefined();
});

test('a caller that times out on a healthy call is recorded as having given up', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port);
  await stack.arm();
  const { client, server } = await bothEnds(stack.port, dependency);
  client.send(get('/'));
  await server.hears('\r\n\r\n');
  setTimeout(() => client.socket.end(), 100);
  await server.closes();
  server.send(ok('too late'));
  expect(await stack.recorded()).toMatchObject([
    { ending: 'abandoned', reply: { body: 'too late' } },
  ]);
});

test('duplicate frees the first connection for a server that serves one at a time', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port);
  await stack.arm({ fault: 'duplicate' });
  const { client, server } = await bothEnds(stack.port, dependency);
  client.send(post('/', 'abc'));
  await server.hears('abc');
  server.send(ok('first'));
  await server.closes();
  const second = await dependency.next();
  await second.hears('abc');
  second.send(ok('second'));
  await client.hears('second');
  expect([client.text, second.text]).toEqual([ok('second'), server.text]);
  expect((await stack.disarm()).calls).toMatchObject([
    { firstReply: { body: 'first' }, reply: { body: 'second' } },
  ]);
});

describe('on an entry request', () => {
  async function enter(fault, handle) {
    const { port, handled } = await httpDependency(handle);
    const rig = new Rig();
    const client = caller(await rig.through('app', 'inbound', port, { service: null }));
    const execution = await rig.arm({
      targets: [target({ parent: null, from: 'test', to: 'app', fault })],
    });
    const seen = await client.ask({ headers: { 'heckler-execution': execution } });
    return { seen, handled, ...(await rig.disarm()) };
  }

  test('customer-retry sends it again after the first reply', async () => {
    const { seen, entries } = await enter('customer-retry');
    expect(seen).toBe('200 {"number":2,"url":"/pay"}');
    expect(entries).toMatchObject([{ fault: 'customer-retry', ending: 'replied' }]);
  });

  test('customer-double has both in flight at once', async () => {
    let arrived = 0;
    const { seen, fired } = await enter('customer-double', async (_, response) => {
      arrived++;
      await until(() => arrived === 2);
      response.end('both');
    });
    expect([seen, fired]).toEqual(['200 both', ['faulted']]);
  });

  test('no other fault lands', async () => {
    expect(await enter('error')).toMatchObject({ seen: RECEIPT, fired: [] });
  });
});

test('numbered messages stay whole and in order while faults come and go', async () => {
  const { stack, handled } = await faulted({}, ({ body }, response) => response.end(body));
  const client = caller(stack.port);
  const faults = ['error', 'delay:5', 'reply-error', 'duplicate', 'reset', 'truncate'];
  const message = (number) => `${number}:`.repeat(1 + ((number * 997) % 9000));
  const replies = [];
  let switching = true;
  const traffic = (async () => {
    while (switching) replies.push(await client.ask({ body: message(replies.length) }));
  })();
  for (const fault of [...faults, ...faults]) {
    await stack.arm({ fault, occurrence: 2 });
    await until(async () => (await stack.status()).fired.length > 0);
    await stack.disarm();
  }
  switching = false;
  await traffic;

  const spoiled = replies.filter((reply, number) => reply !== `200 ${message(number)}`);
  const visible = [REFUSAL, REFUSAL, 'no reply, cut', '200, cut'];
  expect(spoiled).toEqual([...visible, ...visible]);
  const numbers = handled.map(({ body }) => parseInt(body));
  expect(handled.every(({ body }, at) => body === message(numbers[at]))).toBe(true);
  expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
  expect([new Set(numbers).size, numbers.length]).toEqual([replies.length - 4, replies.length - 2]);
});
