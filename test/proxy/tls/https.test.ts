import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect as connectHttp2, createSecureServer } from 'node:http2';
import { createServer, request } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { parseHello } from '../../../proxy/transport/client-hello';
import { authorityNamed, certify, runTrusting } from '../../support/certificates';
import { until } from '../../support/heckler';
import { CALLEE, CALLER, dial, listen, proxied, resplit, Rig } from '../../support/proxied';

const own = authorityNamed('own');
const other = authorityNamed('other');
const leaf = certify('shop', { issuer: own });
const {
  authority,
  copies: [{ ca }, { ca: otherCa }],
} = runTrusting(own.certFile, other.certFile);

async function serve(options = {}) {
  const seen = [];
  const server = createServer({ ...leaf, ...options }, (incoming, reply) => {
    const { servername, authorized } = incoming.socket;
    seen.push({ servername, authorized, mark: incoming.headers['heckler-execution'] });
    incoming.pipe(reply);
  });
  return { port: await listen(server), seen };
}

/** Resolves with the status and body, or with the error's code. */
function post(port, options = {}, body = 'amount=5') {
  return new Promise((resolve) => {
    const defaults = { host: '127.0.0.1', servername: 'localhost', method: 'POST', agent: false };
    const sent = request({ ...defaults, port, path: '/charges', ca, ...options }, (reply) =>
      reply.toArray().then(
        (chunks) => resolve(`${reply.statusCode} ${Buffer.concat(chunks)}`),
        (error) => resolve(error.code),
      ),
    );
    sent.on('error', (error) => resolve(error.code)).end(body);
  });
}

async function armed(port, plan = {}, sidecars = 2) {
  const stack = await proxied(port, { sidecars, authority });
  await stack.arm(plan);
  return stack;
}

/** The first connection teaches the sidecar, and the result is that of the second. */
async function afterWarmUp(stack, attempt) {
  await attempt();
  await until(() => stack.refusals.length > 0);
  const result = await attempt();
  const { calls, tally } = await stack.disarm();
  expect([calls, stack.refusals.length]).toEqual([[], 1]);
  return { result, reasons: tally.blindSpots.map(({ reason }) => reason) };
}

describe.each([1, 2])('through %i sidecars', (sidecars) => {
  test.each(['TLSv1.2', 'TLSv1.3'])(
    'a call in %s is read, and named by its services',
    async (maxVersion) => {
      const { port, seen } = await serve();
      const stack = await armed(port, {}, sidecars);
      expect(await post(stack.port, { maxVersion })).toBe('200 amount=5');
      expect(await stack.recorded()).toMatchObject([
        { from: CALLER, to: CALLEE, operation: 'POST /charges', request: { body: 'amount=5' } },
      ]);
      expect(seen).toMatchObject([{ servername: 'localhost', mark: expect.any(String) }]);
      const { tallies } = await stack.disarm();
      expect(Object.values(tallies).flatMap(({ blindSpots }) => blindSpots)).toEqual([]);
      expect(stack.refusals).toEqual([]);
    },
  );

  test.each([
    ['error', /^503 /, 0],
    ['reset', /^ECONNRESET$/, 0],
    ['reply-lost', /^ECONNRESET$/, 1],
    ['reply-error', /^5\d\d /, 1],
    ['duplicate', /^200 amount=5$/, 2],
  ])('%s does to both ends what it does in the clear', async (fault, result, times) => {
    const { port, seen } = await serve();
    const stack = await armed(port, { fault }, sidecars);
    expect(await post(stack.port)).toMatch(result);
    await stack.recorded();
    expect([seen.length, stack.refusals]).toEqual([times, []]);
  });

  test('HTTP/2 is agreed on with the server, and read', async () => {
    const server = createSecureServer(leaf, (incoming, reply) => reply.end(incoming.scheme));
    const stack = await armed(await listen(server), {}, sidecars);
    const session = connectHttp2(`https://127.0.0.1:${stack.port}`, { ca });
    const body = await session.request({ ':path': '/prices' }).toArray();
    session.close();
    expect(body.join('')).toBe('https');
    expect(await stack.recorded()).toMatchObject([{ operation: 'GET /prices' }]);
  });
});

test('a large body and a hello in pieces arrive whole', async () => {
  const stack = await armed((await serve()).port);
  const body = 'x'.repeat(3_000_000);
  expect((await post(stack.port, {}, body)) === `200 ${body}`).toBe(true);
  expect(await post(await resplit(stack.port, 7, 40))).toBe('200 amount=5');
  expect(await stack.recorded(2)).toHaveLength(2);
});

test('a chain through an intermediate, and a self-signed server, are trusted as before', async () => {
  const middle = authorityNamed('middle', { issuer: own });
  const below = certify('below', { issuer: middle });
  const chained = await armed((await serve({ ...below, cert: below.cert + middle.cert })).port);
  expect(await post(chained.port)).toBe('200 amount=5');

  const alone = certify('alone');
  const run = runTrusting(alone.certFile);
  const stack = await proxied((await serve(alone)).port, { authority: run.authority });
  await stack.arm();
  expect(await post(stack.port, { ca: run.copies[0].ca })).toBe('200 amount=5');
  expect([...(await chained.recorded()), ...(await stack.recorded())]).toHaveLength(2);
});

describe('a server that the client would reject', () => {
  const impostor = authorityNamed('own');
  const forged = certify('shop', { issuer: impostor });
  test.each([
    ['is from an unknown authority', certify('shop', { issuer: authorityNamed('unknown') }), {}],
    ['has expired', certify('shop', { issuer: own, days: -1 }), {}],
    ['has another name', certify('shop', { issuer: own, hosts: ['elsewhere'] }), {}],
    ['is from an authority that only another client trusts', leaf, { ca: otherCa }],
    ['sends a trusted root that did not sign it', { ...forged, cert: forged.cert + own.cert }, {}],
    ['has too old a version', { ...leaf, maxVersion: 'TLSv1.2' }, { minVersion: 'TLSv1.3' }],
  ])('stays rejected when it %s', async (_, server, client) => {
    const { port, seen } = await serve(server);
    const direct = await post(port, client);
    const stack = await armed(port);
    const { result } = await afterWarmUp(stack, () => post(stack.port, client));
    expect([result, seen]).toEqual([direct, []]);
  });

  test('is still reached, and read, by a client that checks nothing', async () => {
    const stack = await armed((await serve(certify('unknown'))).port);
    expect(await post(stack.port, { rejectUnauthorized: false })).toBe('200 amount=5');
    expect(await stack.recorded()).toHaveLength(1);
  });
});

describe('a client that cannot be read is found, passed through and listed', () => {
  test.each([
    ['has its own authorities', { ca: own.cert }],
    [
      'pins',
      {
        checkServerIdentity: (_, { fingerprint256 }) =>
          fingerprint256 === new X509Certificate(leaf.cert).fingerprint256
            ? undefined
            : new Error(),
      },
    ],
  ])('when it %s', async (_, client) => {
    const stack = await armed((await serve()).port);
    expect(await afterWarmUp(stack, () => post(stack.port, client))).toEqual({
      result: '200 amount=5',
      reasons: [expect.stringMatching(/pins a certificate.*To have it read/)],
    });
  });

  const { cert, key } = certify('client', { issuer: own });
  const mutual = { ca: own.cert, requestCert: true };

  test('when it has a certificate', async () => {
    const { port, seen } = await serve(mutual);
    const stack = await armed(port);
    expect(await afterWarmUp(stack, () => post(stack.port, { cert, key }))).toEqual({
      result: '200 amount=5',
      reasons: [expect.stringMatching(/^TLS with a client certificate/)],
    });
    expect(seen).toMatchObject([{ authorized: true }]);
  });

  test('with no failure at all, when the server refuses the handshake', async () => {
    const stack = await armed((await serve({ ...mutual, maxVersion: 'TLSv1.2' })).port);
    expect(await post(stack.port, { cert, key })).toBe('200 amount=5');
    expect((await stack.disarm()).tally.blindSpots).toMatchObject([
      { reason: expect.stringMatching(/server refused/) },
    ]);
  });

  test("or when it hangs up on the sidecar's hello without a word", async () => {
    const { port } = await serve();
    const picky = createTcpServer((socket) =>
      socket.once('data', async (hello) => {
        if (parseHello(hello).fromSidecar) return socket.destroy();
        const onward = await dial(port);
        onward.write(hello);
        socket.pipe(onward).pipe(socket);
      }),
    );
    const stack = await armed(await listen(picky), {}, 1);
    expect(await post(stack.port)).toBe('200 amount=5');
    expect((await stack.disarm()).tally.blindSpots).toHaveLength(1);
  });

  test('but not when the server was down for a moment', async () => {
    const server = createServer(leaf, (incoming, reply) => incoming.pipe(reply));
    const hangUp = (socket) => socket.destroy();
    const stack = await armed(await listen(server.on('connection', hangUp)));
    expect(await post(stack.port)).toBe('ECONNRESET');
    server.off('connection', hangUp);
    expect(await post(stack.port)).toBe('200 amount=5');
    await stack.recorded();
    expect((await stack.disarm()).tally.blindSpots).toEqual([]);
  });

  test('nor when the server only offers to take a certificate', async () => {
    const stack = await armed((await serve({ ...mutual, rejectUnauthorized: false })).port);
    expect(await post(stack.port)).toBe('200 amount=5');
    expect(await stack.recorded()).toHaveLength(1);
  });

  test('nor when a fault makes it drop a spare connection', async () => {
    const stack = await armed((await serve()).port, { fault: 'reset' });
    await post(stack.port);
    const spare = connectTls({ port: stack.port, host: '127.0.0.1', servername: 'localhost', ca });
    await once(spare, 'secureConnect');
    await once(spare.end().resume(), 'close');
    expect(await post(stack.port)).toBe('200 amount=5');
    expect([(await stack.recorded(2)).length, stack.refusals]).toEqual([2, []]);
  });
});

test("the test's own HTTPS is an entry request", async () => {
  const rig = Object.assign(new Rig(), { authority });
  const port = await rig.through(CALLER, 'inbound', (await serve()).port, { service: null });
  const execution = await rig.arm();
  expect(await post(port, { headers: { 'heckler-execution': execution } })).toBe('200 amount=5');
  await until(() => rig.records.length > 0);
  expect(rig.records).toMatchObject([{ from: 'test', to: CALLER, operation: 'POST /charges' }]);
});

test('a host outside the stack is read by its name, and gets no mark', async () => {
  const { port, seen } = await serve();
  const stack = await armed(port, {}, 1);
  const way = await stack.through(CALLER, 'outbound', port, { service: null, port: 443 });
  await post(way, { headers: { host: 'localhost' } });
  expect(await stack.recorded()).toMatchObject([{ to: 'localhost:443', outside: true }]);
  expect(seen).toMatchObject([{ mark: undefined }]);
});
