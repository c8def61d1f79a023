import { createHmac } from 'node:crypto';
import { createServer, request } from 'node:http';
import { listen, proxied } from '../../support/proxied';
import { bothEnds, get, httpDependency, ok, post } from '../../support/raw-http';
import { rawClient, rawServer, withoutMark } from '../../support/raw-http';

test('a refusal in the middle of an upload reaches the caller every time', async () => {
  const refusing = createServer((_, reply) => reply.writeHead(413, { connection: 'close' }).end());
  const stack = await proxied(await listen(refusing), { sidecars: 2 });
  await stack.arm();
  const upload = () =>
    new Promise((resolve) => {
      const headers = { 'content-length': 3e7 };
      const sent = request({
        port: stack.port,
        host: '127.0.0.1',
        method: 'PUT',
        headers,
        agent: false,
      });
      sent.on('response', ({ statusCode }) => (resolve(statusCode), sent.destroy()));
      sent.on('error', ({ code }) => resolve(code));
      const more = (error) =>
        error || sent.destroyed || sent.write(Buffer.alloc(1e5), (it) => setTimeout(more, 2, it));
      more();
    });
  const statuses = [];
  while (statuses.length < 20) statuses.push(await upload());
  expect(statuses).toEqual(Array(20).fill(413));
});

test('a mark that the caller has signed passes as it is, and the call is still recorded', async () => {
  const { port, handled } = await httpDependency();
  const stack = await proxied(port, { sidecars: 2 });
  const execution = await stack.arm();
  const mark = `${execution};parent`;
  const signature = createHmac('sha256', 'key').update(mark).digest('hex');
  const signed = `Authorization: AWS4-HMAC-SHA256 SignedHeaders=heckler-execution;host, Signature=${signature}\r\n`;
  const client = await rawClient(stack.port);
  client.send(get('/signed', `heckler-execution: ${mark}\r\n${signed}`));
  client.send(get('/own', `heckler-execution: ${mark}\r\nX-Covers: Heckler-Execution\r\n`));
  client.send(get('/unsigned', `heckler-execution: ${mark}\r\n`));
  await client.hears('/unsigned');
  expect(handled.map(({ headers }) => headers['heckler-execution'] === mark)).toEqual([
    true,
    true,
    false,
  ]);
  expect(await stack.recorded(3)).toMatchObject(Array(3).fill({ parentKey: 'parent' }));
});

test.each([
  'Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n',
  'Upgrade: TLS/1.2\r\nConnection: Upgrade\r\n',
])('a request that offers %j is an ordinary call', async (offer) => {
  const dependency = await rawServer();
  const stack = await proxied(dependency.port);
  await stack.arm({ fault: 'corrupt' });
  const { client, server } = await bothEnds(stack.port, dependency);
  client.send(get('/price', offer));
  await server.hears('\r\n\r\n');
  expect(withoutMark(server.text)).toBe(get('/price'));
  server.send(ok('{"id":1,"price":5}'));
  await client.hears('{"price":null}');
  expect((await stack.disarm()).tally.blindSpots).toEqual([]);
});

test.each([
  ['truncate', 'text/event-stream'],
  ['stall', 'text/event-stream'],
  ['truncate', 'application/x-ndjson'],
])('%s on a stream of %s delivers some events first', async (fault, type) => {
  const { port } = await httpDependency(async (_, response) => {
    response.writeHead(200, { 'content-type': type });
    for (let event = 1; event <= 6; event++) {
      await new Promise((sent) => response.write(`data: ${event}\n\n`, () => setTimeout(sent, 5)));
    }
    response.end();
  });
  const stack = await proxied(port);
  await stack.arm({ fault, holdLimitMs: 200 });
  const client = await rawClient(stack.port);
  client.send(get('/events'));
  await client.closes();
  expect(client.text).toContain('data: 1\n\n');
  expect(client.text).not.toContain('data: 6');
});

test('a call whose body comes after its head is named by its API, and its errors are a failure', async () => {
  const { port } = await httpDependency((_, response) =>
    response.end('{"errors":[{"message":"no"}]}'),
  );
  const stack = await proxied(port, { sidecars: 2 });
  await stack.arm();
  const client = await rawClient(stack.port);
  const text = post(
    '/graphql',
    '{"query":"query Stock { left }"}',
    'Content-Type: application/json\r\n',
  );
  client.socket.write(text.slice(0, -9), () => setTimeout(() => client.send(text.slice(-9)), 20));
  expect(await stack.recorded()).toMatchObject([
    {
      operation: 'POST /graphql query Stock',
      write: false,
      reply: { result: '200', class: 'server-error' },
    },
  ]);
});
