// A real sidecar and the controller's desk, before providers that the tests start on loopback.
import * as grpc from '@grpc/grpc-js';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer, Agent } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { createGunzip, gzipSync } from 'node:zlib';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';
import Stripe from 'stripe';
import { OutsideDesk } from '../../controller/runtime/outside/outside-desk';
import { OutsideLog } from '../../controller/runtime/outside/outside-log';
import { isAllowed, isStoodIn } from '../../wire/outside';
import { authorityNamed, certify, runTrusting } from '../support/certificates';
import { until } from '../support/heckler';
import { dial, listen, proxied } from '../support/proxied';

const issuer = authorityNamed('own');
const leaf = certify('provider', { issuer });
const {
  authority,
  copies: [{ ca }],
} = runTrusting(issuer.certFile);

/** A stack before `port`. Each `run` is one run of a test, and gives what `work` did as `result`. */
async function stackBefore(port, { allowOutside = [], log = new OutsideLog() } = {}) {
  const stack = await proxied(port, { authority, outside: true });
  const desk = new OutsideDesk(log, { config: { test: 'npm test', allowOutside } });
  await desk.attend(stack.bus, async () => false);
  const run = (work, { test = undefined, ...plan } = {}) =>
    desk.record(plan.fault ? [{ kind: plan.fault }] : [], test, async () => {
      await stack.arm(plan);
      const result = await work(stack.port);
      const { calls, tally } = await stack.disarm();
      return {
        result,
        test: { code: 0 },
        records: calls,
        sightings: [],
        blindSpots: tally.blindSpots,
      };
    });
  return { run, log, port: stack.port, bus: stack.bus };
}

/** Creates a thing for each POST, and repeats the request in its reply. */
async function provider() {
  const seen = [];
  const port = await listen(
    createServer(async (asked, reply) => {
      const body = await text(asked);
      seen.push(`${asked.method} ${asked.url}`);
      const id = asked.method === 'POST' ? `ch_3Kx9Qw${1000 + seen.length}` : asked.url.slice(9);
      reply.setHeader('content-encoding', 'gzip');
      reply.end(
        gzipSync(JSON.stringify({ id, url: `/charges/${id}`, ...JSON.parse(body || '{}') })),
      );
    }),
  );
  return { port, seen };
}

async function ask(port, path, body = undefined) {
  const to = { host: '127.0.0.1', port, path, headers: { host: 'pay.test' }, agent: false };
  const sent = request({ ...to, method: body ? 'POST' : 'GET' }).end(JSON.stringify(body));
  const [reply] = await once(sent, 'response').catch(() => []);
  if (!reply) return 'cut';
  return json(reply.headers['content-encoding'] ? reply.pipe(createGunzip()) : reply);
}
const charge =
  (order, rest = {}) =>
  (port) =>
    ask(port, '/charges', { order, amount: 45, ...rest });
/** A fault that is planned, on a call that is never made. */
const FAULTED = { fault: 'reset', operation: 'none' };
const testNamed = (...ids) => ({
  name: ids.join(),
  selection: { runner: 0, tests: ids.map((id) => ({ id })) },
});

describe('HTTP', () => {
  test('goes out once, and is then answered with the ids of each run', async () => {
    const { port, seen } = await provider();
    const { run } = await stackBefore(port);
    const buy = (order, line_id) => async (at) => {
      const made = await charge(order, { line_id })(at);
      return [made, await ask(at, `/charges/${made.id}`)];
    };
    const first = await run(buy('order-1a2b3c', 7));
    const ids = [first.result[0].id];
    for (const [order, line_id, plan] of [
      ['order-9z8y7x', 8],
      ['order-5e6f7a', 45, FAULTED],
    ]) {
      const { result, records } = await run(buy(order, line_id), plan);
      const { id } = result[0];
      const url = `/charges/${id}`;
      expect(result).toEqual([
        { id, url, order, line_id, amount: 45 },
        { id, url },
      ]);
      expect(records.map(({ reply }) => isStoodIn(reply))).toEqual([true, true]);
      ids.push(id);
    }
    expect(new Set(ids).size).toBe(3);
    expect(first.records.map(({ reply }) => isStoodIn(reply))).toEqual([false, false]);
    expect(seen).toEqual(['POST /charges', `GET /charges/${ids[0]}`]);
  });

  test.each([
    ['another path', (port) => ask(port, '/refunds', { order: 'a', amount: 45 })],
    ['another amount', charge('a', { amount: 0 })],
    ['another word', charge('b')],
    ['another field', charge('a', { coupon: 1 })],
  ])('with %s under a fault is neither sent nor answered, and is listed', async (_, other) => {
    const { port, seen } = await provider();
    const { run } = await stackBefore(port);
    await run(charge('a'));
    const { result, blindSpots } = await run(other, FAULTED);
    expect([result, seen.length]).toEqual(['cut', 1]);
    expect(blindSpots).toMatchObject([
      { reason: expect.stringMatching(/^no recorded answer to POST/) },
    ]);
  });

  test('is not sent again when its caller gives up and retries, even in the first run', async () => {
    const waiting = [];
    const port = await listen(createServer((_, reply) => waiting.push(reply)));
    const { run, log, bus } = await stackBefore(port);
    const heard = [];
    await bus.subscribe('outside', ({ type }) => heard.push(type));
    const { result } = await run(async (at) => {
      const to = { host: '127.0.0.1', port: at, path: '/charges', headers: { host: 'pay.test' } };
      const impatient = request({ ...to, method: 'POST', agent: false }).on('error', () => {});
      impatient.end(JSON.stringify({ order: 'a', amount: 45 }));
      await until(() => waiting.length === 1);
      impatient.destroy();
      await until(() => heard.includes('given-up'));
      waiting[0].end('{"paid":true}');
      return charge('a')(at);
    });
    expect([result, waiting.length, log.sent.length]).toEqual([{ paid: true }, 1, 1]);
  });

  test('is read again after a write by the second request of a race', async () => {
    const { run } = await stackBefore((await provider()).port);
    const buy = async (at) => [await ask(at, '/charges/known'), await charge('a')(at)][0];
    await run(buy);
    const twice = async (at) => [await buy(at), await buy(at)];
    const read = { id: 'known', url: '/charges/known' };
    expect((await run(twice, { ...FAULTED, fault: 'race' })).result).toEqual([read, read]);
    expect((await run(twice, FAULTED)).result).toEqual([read, 'cut']);
  });

  test('may differ under a fault in a value that healthy runs differed in', async () => {
    const { run } = await stackBefore((await provider()).port);
    await run(charge('Alice'));
    await run(charge('Bob'));
    expect((await run(charge('Carol'), FAULTED)).result.order).toBe('Carol');
  });

  test('goes out once for each test, however the suite is split and on however many stacks', async () => {
    const { port, seen } = await provider();
    const { run, log } = await stackBefore(port);
    const both = async (at) => [await charge('a')(at), await charge('b')(at)];
    await run(charge('a'), { test: testNamed('a') });
    await run(charge('b'), { test: testNamed('b') });
    await run(both, { test: testNamed('a', 'b') });
    await run(both);
    const second = await stackBefore(port, { log });
    expect((await second.run(charge('b'), { test: testNamed('b') })).result.order).toBe('b');
    expect(seen).toHaveLength(2);
  });

  test('that is polled gets its answers in order, also once the suite has been split', async () => {
    let polls = 0;
    const port = await listen(createServer((_, reply) => reply.end(`{"done":${++polls > 1}}`)));
    const { run } = await stackBefore(port);
    const poll = async (at) => [await ask(at, '/job'), await ask(at, '/job')];
    await run(poll);
    for (const plan of [{}, FAULTED]) {
      const { result } = await run(poll, { test: testNamed('a'), ...plan });
      expect(result).toEqual([{ done: false }, { done: true }]);
    }
  });

  test('that looks again after a write is not told what was true before it', async () => {
    const { run } = await stackBefore((await provider()).port);
    const lookAndCharge = async (at) => [await ask(at, '/charges'), await charge('a')(at)];
    await run(lookAndCharge);
    const { result, blindSpots } = await run(
      async (at) => lookAndCharge(at).then(() => ask(at, '/charges')),
      FAULTED,
    );
    expect([result, blindSpots.length]).toEqual(['cut', 1]);
  });

  test('at start-up goes out from the first stack only', async () => {
    const { port, seen } = await provider();
    const first = await stackBefore(port);
    const second = await stackBefore(port, { log: first.log });
    for (const stack of [first, first, second, second])
      expect((await charge('seed')(stack.port)).order).toBe('seed');
    expect(seen).toHaveLength(2);
  });

  test('with no recorded answer is listed without the ids and tokens in its path', async () => {
    const { run } = await stackBefore((await provider()).port);
    const { blindSpots } = await run(
      (at) => ask(at, '/hooks/T04AB12/xQwERtyUIopasDFghjKLzx?key=1'),
      FAULTED,
    );
    expect(blindSpots[0].reason).toBe(
      'no recorded answer to GET /hooks/:id/:id, which was not sent',
    );
  });

  test('goes out in every run to a host that is allowed', async () => {
    const { port, seen } = await provider();
    const { run } = await stackBefore(port, { allowOutside: ['pay.test'] });
    for (const plan of [{}, {}, FAULTED]) await run(charge('a'), plan);
    expect(seen).toHaveLength(3);
  });
});

test("Stripe's SDK over TLS charges twice when a reply is lost, unless it repeats its key", async () => {
  let charges = 0;
  const port = await listen(
    createSecureServer(leaf, (asked, reply) =>
      asked
        .resume()
        .on('end', () =>
          reply.end(JSON.stringify({ id: `ch_3MmlLrLkdIwHu7ix0snN0B1${++charges}` })),
        ),
    ),
  );
  const { run, port: at } = await stackBefore(port);
  const pay = (maxNetworkRetries) => () => {
    const httpAgent = new Agent({ ca, family: 4 });
    const stripe = new Stripe('sk_test_1', {
      host: 'localhost',
      port: at,
      httpAgent,
      maxNetworkRetries,
      telemetry: false,
    });
    const create = () => stripe.charges.create({ amount: 4500, currency: 'usd' });
    return create().catch(create);
  };
  await run(pay(0));
  const idsUnder = async (fault, retries) => {
    const { records } = await run(pay(retries), { fault, to: `localhost:${at}` });
    return [records.length, new Set(records.map(({ reply }) => JSON.parse(reply.body).id)).size];
  };
  expect(await idsUnder('reply-error', 0)).toEqual([2, 2]);
  expect(await idsUnder('reply-lost', 1)).toEqual([2, 1]);
  expect(charges).toBe(1);
});

test('an RPC goes out once, and its recorded reply repeats the new id', async () => {
  const wrap = (value) => Buffer.concat([Buffer.of(10, value.length), Buffer.from(value)]);
  const unwrap = (bytes) => bytes.subarray(2).toString();
  const method = {
    ...{ path: '/pay.v1.Pay/Charge', requestStream: false, responseStream: false },
    ...{ requestSerialize: wrap, requestDeserialize: unwrap },
    ...{ responseSerialize: wrap, responseDeserialize: unwrap },
  };
  const seen = [];
  const server = new grpc.Server();
  server.addService(
    { charge: method },
    {
      charge: ({ request: order }, done) => done(null, `paid ${seen[seen.push(order) - 1]}`),
    },
  );
  const port = await new Promise((resolve) =>
    server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (_, bound) =>
      resolve(bound),
    ),
  );
  const { run, port: at } = await stackBefore(port);
  const Client = grpc.makeGenericClientConstructor({ charge: method }, 'Pay');
  const client = new Client(`127.0.0.1:${at}`, grpc.credentials.createInsecure());
  const pay = (order) => () =>
    new Promise((resolve) =>
      client.charge(order, (error, reply) => resolve(error?.message ?? reply)),
    );
  try {
    expect((await run(pay('order-111111'))).result).toBe('paid order-111111');
    expect((await run(pay('order-222222'), FAULTED)).result).toBe('paid order-222222');
    expect(seen).toEqual(['order-111111']);
  } finally {
    client.close();
    server.forceShutdown();
  }
});

test.each([
  ['in the clear', { disabledCommands: ['STARTTLS'], allowInsecureAuth: true }, 'LOGIN'],
  ['after STARTTLS', {}, 'PLAIN'],
  ['in TLS from the start', { secure: true }, 'PLAIN'],
])(
  'mail %s is accepted, and its server hears no login, address or mail',
  async (_, options, authMethod) => {
    const heard = [];
    const hear = (what) => (_value, _session, done) =>
      done(void heard.push(what), { user: 'shop' });
    const server = new SMTPServer({
      ...{ key: leaf.key, cert: leaf.cert, disableReverseLookup: true, ...options },
      ...{ onAuth: hear('login'), onMailFrom: hear('sender'), onData: hear('mail') },
    }).on('error', () => {});
    const { run } = await stackBefore(await listen(server.server));
    const { result, records } = await run((port) =>
      createTransport({
        ...{ host: '127.0.0.1', port, secure: options.secure, tls: { ca }, authMethod },
        auth: { user: 'shop', pass: 'hunter2' },
      }).sendMail({ from: 'a@shop.test', to: 'b@shop.test', subject: 'Hello', text: '.\nHi' }),
    );
    expect(result.accepted).toEqual(['b@shop.test']);
    expect(records.map(({ reply }) => isStoodIn(reply))).toEqual([true]);
    expect(heard).toEqual([]);
  },
);

describe.each([
  ['an unknown protocol', '\0charge'],
  ['a store', '*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n'],
  ['a WebSocket', 'GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n'],
])('%s, which cannot be recorded,', (_, opening) => {
  let heard;
  const serve = () => {
    heard = 0;
    return listen(
      createTcpServer((socket) => socket.once('data', () => socket.end(`:${++heard}\r\n`))),
    );
  };
  const speak = async (port) => {
    const socket = await dial(port);
    socket.write(opening);
    return text(socket).catch(() => 'cut');
  };

  test('passes in one run, and then stops the search', async () => {
    const port = await serve();
    const { run } = await stackBefore(port);
    const refusal = {
      code: 'outside-host',
      next: expect.stringMatching(`--allow-outside \\S+:${port} `),
    };
    await expect(run(speak)).rejects.toMatchObject(refusal);
    await expect(run(speak)).rejects.toMatchObject(refusal);
    expect(heard).toBe(1);
  });

  test('is cut and listed where only a fault leads to it', async () => {
    const { run } = await stackBefore(await serve());
    await run(async () => {});
    const { result, blindSpots } = await run(speak, FAULTED);
    expect([result, heard, blindSpots.length]).toEqual(['cut', 0, 1]);
  });

  test('passes in every run once its host is allowed', async () => {
    const { run } = await stackBefore(await serve(), { allowOutside: ['localhost'] });
    for (const plan of [{}, {}, FAULTED]) await run(speak, plan);
    expect(heard).toBe(3);
  });
});

test.each([
  ['api.pay.test', true],
  ['API.pay.test:443', true],
  [' https://api.pay.test/v1 ', true],
  ['*.pay.test', true],
  ['api.pay.test:80', false],
  ['pay.test', false],
  ['*.ay.test', false],
])('the entry %j allows api.pay.test:443: %s', (entry, expected) => {
  expect(isAllowed([entry], 'api.pay.test:443')).toBe(expected);
});
