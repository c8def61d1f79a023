import { once } from 'node:events';
import { createServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import fc from 'fast-check';
import { http } from '../../../proxy/protocols/http';
import { parseHello } from '../../../proxy/transport/client-hello';
import { Sidecar } from '../../../proxy/sidecar';
import { dial, listen, proxied, Rig } from '../../support/proxied';
import { bothEnds, get, httpDependency, rawClient, rawServer } from '../../support/raw-http';

const echo = () => listen(createServer((socket) => socket.pipe(socket)));

describe('a dependency that no parser follows', () => {
  async function pooled() {
    const dependency = await rawServer();
    const stack = await proxied(dependency.port);
    const { client, server } = await bothEnds(stack.port, dependency);
    const ask = async (text) => {
      client.send(`\x01${text}`);
      await server.hears(text);
      server.send(`re:${text}`);
      await client.hears(`re:${text}`);
    };
    await ask('hello');
    return { stack, client, server, ask, port: dependency.port };
  }

  test('has no calls unless it is opted in', async () => {
    const { stack, ask } = await pooled();
    await stack.arm({ fault: 'reset', protocol: 'tcp', opaque: ['dependency:1'] });
    await ask('one');
    expect(await stack.disarm()).toMatchObject({ calls: [], fired: [] });
  });

  test('has a call for each burst, whose bytes stay out of the evidence', async () => {
    const { stack, ask, port } = await pooled();
    await stack.arm({ opaque: [`dependency:${port}`], settleMs: 600_000 });
    await ask('one');
    await ask('three');
    expect((await stack.disarm()).calls).toMatchObject([
      { protocol: 'tcp', operation: `TCP ${port}`, request: { body: '', size: 4 } },
      { ending: 'replied', request: { size: 6 }, reply: { body: '', size: 8 } },
    ]);
  });

  test('ends a burst that expects no answer', async () => {
    const { stack, client } = await pooled();
    await stack.arm({ opaque: ['dependency'], settleMs: 1 });
    client.send('publish');
    expect(await stack.recorded()).toMatchObject([{ reply: null, ending: 'replied' }]);
  });

  test.each([
    ['reset', 'reset'],
    ['timeout', 'hold-limit'],
  ])('never gets a burst under %s', async (fault, ending) => {
    const { stack, client, server, ask } = await pooled();
    const plan = { fault, protocol: 'tcp', occurrence: 2, holdLimitMs: 20 };
    await stack.arm({ ...plan, opaque: ['dependency'] });
    await ask('one');
    client.send('two');
    expect(await client.closes()).toBe('reset');
    await server.closes();
    expect(server.text).not.toContain('two');
    expect((await stack.disarm()).calls[1]).toMatchObject({ fault, ending });
  });

  test('is held only until the caller leaves', async () => {
    const { stack, client } = await pooled();
    await stack.arm({ fault: 'timeout', protocol: 'tcp', opaque: ['dependency'] });
    client.socket.end('one');
    expect(await stack.recorded()).toMatchObject([{ ending: 'abandoned' }]);
  });
});

test("blind spots include the test's own connections and outside hosts, named late", async () => {
  const rig = new Rig();
  const port = await echo();
  const peers = [
    ['inbound', { address: '10.0.0.1', port: 443 }],
    ['inbound', { address: '10.0.0.2', port: 444 }],
    ['outbound', { address: '10.0.0.2', port: 5672 }],
    ['outbound', { address: '2001:db8::1', port: 443 }],
  ];
  for (const [direction, peer] of peers) {
    const client = await rawClient(await rig.through('app', direction, port, peer));
    client.send('\x16\x03\x01');
    await client.hears('\x16');
  }
  await rig.arm({ addresses: { '10.0.0.2': 'queue' } });
  expect((await rig.disarm()).tally.blindSpots).toEqual([
    { from: 'test', to: 'app:443', reason: 'TLS' },
    { from: 'app', to: 'queue:5672', reason: 'TLS' },
    { from: 'app', to: '[2001:db8::1]:443', reason: 'TLS', outside: true },
  ]);
});

describe('TLS to an outside host', () => {
  async function greet() {
    const rig = new Rig();
    const outside = await rawServer();
    const peer = { address: '203.0.113.7', port: 443 };
    const socket = await dial(await rig.through('app', 'outbound', outside.port, peer));
    connectTls({ socket, servername: 'API.example.com' }).on('error', () => {});
    const server = await outside.next();
    await server.hears('example.com');
    return { rig, hello: Buffer.from(server.text, 'latin1') };
  }

  test('is listed by the name that the client asked for', async () => {
    const { rig } = await greet();
    await rig.arm();
    expect((await rig.disarm()).tally.blindSpots).toEqual([
      { from: 'app', to: 'api.example.com:443', reason: 'TLS', outside: true },
    ]);
  });

  test('gives the whole name or none when its greeting is cut short, and survives damage', async () => {
    const { hello } = await greet();
    const names = [...hello.keys()].map((length) => parseHello(hello.subarray(0, length)).host);
    expect(new Set(names)).toEqual(new Set([undefined, 'api.example.com']));
    fc.assert(
      fc.property(fc.nat(hello.length - 1), fc.nat(255), (at, byte) => {
        const damaged = Buffer.from(hello).fill(byte, at, at + 1);
        expect(parseHello(damaged).host ?? '').toMatch(/^[\w.-]*$/);
      }),
      { seed: 3, numRuns: 1000 },
    );
  });
});

test('an upgraded HTTP connection can be cut once its dependency is opted in', async () => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port, { sidecars: 2 });
  const { client, server } = await bothEnds(stack.port, dependency);
  client.send(get('/', 'Connection: Upgrade\r\nUpgrade: websocket\r\n'));
  await server.hears('websocket');
  server.send('HTTP/1.1 101 Switching Protocols\r\n\r\n');
  await client.hears('101');
  await stack.arm({ fault: 'reset', protocol: 'tcp', opaque: ['dependency'] });
  client.send('frame');
  expect(await client.closes()).toBe('reset');
});

test('a connection that closes unused is no blind spot', async () => {
  const stack = await proxied(await echo());
  await once((await dial(stack.port)).end().resume(), 'close');
  await stack.arm();
  expect((await stack.disarm()).tally.blindSpots).toEqual([]);
});

describe('blocking outside hosts', () => {
  test('before any arming spares the subnets of own interfaces', () => {
    const options = { id: 'app', service: 'app', addresses: () => [] };
    const sidecar = new Sidecar({ ...options, blockOutside: true });
    expect(['127.0.0.5', '203.0.113.7'].map((it) => sidecar.refuses(it, 80))).toEqual([
      false,
      true,
    ]);
    expect(new Sidecar(options).refuses('203.0.113.7', 80)).toBe(false);
  });

  test('then goes by the address book, between executions too, and is listed', async () => {
    const rig = new Rig();
    await rig.through('app', 'outbound', await echo());
    const settings = { blockOutside: true, addresses: { '203.0.113.1': 'pay' } };
    await rig.arm(settings);
    await rig.disarm();
    const refused = ['203.0.113.1', '203.0.113.7'].map((it) =>
      rig.sidecars.get('app').refuses(it, 80),
    );
    expect(refused).toEqual([false, true]);
    await rig.arm(settings);
    expect((await rig.disarm()).tally.blindSpots).toEqual([
      { from: 'app', to: '203.0.113.7:80', reason: 'blocked', outside: true },
    ]);
  });
});

test('a relay that throws loses its own connection only, and is listed', async () => {
  const stack = await proxied((await httpDependency()).port);
  await stack.arm();
  jest.spyOn(http, 'relay').mockImplementationOnce(({ client, tap }) => {
    const request = { headers: [], body: '', size: 0, truncated: false };
    tap.begin({ protocol: 'http', operation: 'GET /doomed', write: false }, request);
    client.on('data', () => JSON.parse('{')).resume();
  });
  const [doomed, next] = [await rawClient(stack.port), await rawClient(stack.port)];
  doomed.send(get('/doomed'));
  expect(await doomed.closes()).toBe('reset');
  next.send(get('/next'));
  await next.hears('200 OK');
  expect(await stack.disarm()).toMatchObject({
    calls: [{ ending: 'reset' }, { ending: 'replied' }],
    tally: { blindSpots: [{ reason: expect.stringContaining('relay failed') }] },
  });
});

test('a call whose evidence throws is counted as lost', async () => {
  const stack = await proxied(await echo());
  await stack.arm();
  jest.spyOn(http, 'relay').mockImplementationOnce(({ client, tap }) => {
    tap.begin({ protocol: 'http', operation: 'GET /', write: false }, { headers: null });
    client.write('begun');
  });
  const client = await rawClient(stack.port);
  client.send(get('/'));
  await client.hears('begun');
  expect((await stack.disarm()).tally).toMatchObject({ recorded: 1, dropped: 1 });
});

test('so is one that its relay finishes from a timer, which cuts its connection', async () => {
  const stack = await proxied(await echo());
  await stack.arm();
  jest.spyOn(http, 'relay').mockImplementationOnce(({ tap }) => {
    const head = { protocol: 'http', operation: 'GET /', write: false };
    const call = tap.begin(head, { headers: null });
    setTimeout(() => call.finish({ reply: null, ending: 'replied' }));
  });
  const client = await rawClient(stack.port);
  client.send(get('/'));
  expect(await client.closes()).toBe('reset');
  expect((await stack.disarm()).tally).toMatchObject({ recorded: 1, dropped: 1 });
});
