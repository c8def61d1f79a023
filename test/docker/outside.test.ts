// The providers are fakes in this process, which the stack reaches through the engine's gateway.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { writeFileSync } from 'node:fs';
import { docker, projectOf, runJson } from '../support/compose';
import { heckler, repository, scratch, until } from '../support/heckler';
import { describeWith } from '../support/requires';

const SHOP = `
const Stripe = require('stripe');
const { PAY_PORT: port, LEDGER_PORT } = process.env;
const stripe = new Stripe('sk_test_1', { host: 'pay.test', port, protocol: 'http', telemetry: false });
const buy = async () => {
  if (LEDGER_PORT) require('net').connect(LEDGER_PORT, 'pay.test').on('error', () => {}).end('\\0sold');
  const order = crypto.randomUUID();
  // Each try has a key of its own, so the provider takes the second for another charge.
  const charge = () => stripe.charges.create({ amount: 4500, currency: 'usd', metadata: { order } });
  const { metadata } = await charge().catch(charge);
  if (metadata.order !== order) throw new Error('the charge is for another order');
};
stripe.accounts.retrieve('acct_1').then(() =>
  require('http')
    .createServer((_, reply) => buy().then(() => 201, () => 502).then((status) => reply.writeHead(status).end()))
    .listen(80),
);`;

const TEST = `const { HECKLER_URL_SHOP: url, HECKLER_EXECUTION: mark } = process.env;
fetch(url, { method: 'POST', headers: { 'heckler-execution': mark } }).then(({ ok }) => process.exit(ok ? 0 : 1));`;

describeWith(['docker'], 'a provider outside the stack', () => {
  let seen;
  const stripe = createServer(async (request, reply) => {
    const form = new URLSearchParams(String(Buffer.concat(await request.toArray())));
    seen.push(`${request.method} ${request.url}`);
    const metadata = { order: form.get('metadata[order]') };
    reply.end(JSON.stringify({ id: `ch_3MmlLrLkdIwHu7ix${seen.length}`, amount: 4500, metadata }));
  });
  const ledger = createTcpServer((socket) =>
    socket.on('error', () => {}).on('data', () => seen.push('ledger')),
  );
  beforeAll(() => Promise.all([stripe, ledger].map((it) => once(it.listen(0), 'listening'))));
  afterAll(() => [stripe, ledger].forEach((it) => it.close()));

  function search(flags, { environment = {}, ...changes } = {}) {
    seen = [];
    const shop = {
      ...{ image: 'node:24-slim', init: true, command: 'node /shop.js', ports: ['127.0.0.1::80'] },
      volumes: ['./shop.js:/shop.js:ro'],
      extra_hosts: ['pay.test:host-gateway'],
      environment: { PAY_PORT: stripe.address().port, ...environment },
    };
    const compose = JSON.stringify({ services: { shop, ...changes } });
    const root = projectOf({ 'compose.yaml': compose, 'test.js': TEST });
    const stdin = { contents: SHOP, resolveDir: repository };
    buildSync({ stdin, bundle: true, platform: 'node', outfile: join(root, 'shop.js') });
    return runJson(
      root,
      ['--no-tls', '--faults', 'reply-error:400', ...flags],
      ['node', 'test.js'],
    );
  }

  test('sees one start-up and one charge, while the search shows a double charge', async () => {
    const run = await search(['--fresh-stack']);
    expect(run.error).toBeUndefined();
    expect(run.executions.slice(1).map(({ harm }) => harm)).toEqual(['doubled']);
    expect(seen).toEqual(['GET /v1/accounts/acct_1', 'POST /v1/charges']);
  }, 240_000);

  test('that cannot be recorded sees one run, and the search stops', async () => {
    const { port } = ledger.address();
    const run = await search([], { environment: { LEDGER_PORT: port } });
    expect(run).toMatchObject({ code: 2, error: { code: 'outside-host' } });
    expect(run.error.next).toContain(`--allow-outside pay.test:${port}`);
    expect(seen.toSorted()).toEqual(['GET /v1/accounts/acct_1', 'POST /v1/charges', 'ledger']);
  }, 240_000);

  test('sees nothing of a stack with a service that Heckler cannot contain', async () => {
    const run = await search([], { agent: { image: 'node:24-slim', network_mode: 'host' } });
    expect(run).toMatchObject({ code: 2, error: { code: 'outside-service' } });
    expect(run.error.next).toContain('--allow-outside agent');
    expect(seen).toEqual([]);
  });
});

describeWith(['docker', 'python3'], 'a host that the test calls itself', () => {
  const COUNTER = `let calls = 0;
    require('http').createServer(({ method }, reply) => reply.end(String(calls += method === 'POST'))).listen(80);`;
  let id;
  let host;
  const calls = async () => Number(await (await fetch(`http://${host}`)).text());
  beforeAll(async () => {
    id = await docker(['run', '-d', '--init', 'node:24-slim', 'node', '-e', COUNTER]);
    host = await docker(['inspect', '-f', '{{.NetworkSettings.Networks.bridge.IPAddress}}', id]);
    await until(() =>
      calls().then(
        () => true,
        () => false,
      ),
    );
  });
  afterAll(() => docker(['rm', '-f', id]));

  test.each([
    ['call.js', 'node call.js', (url) => `fetch('${url}', { method: 'POST' });`],
    [
      'call.py',
      'python3 call.py',
      (url) => `from urllib.request import urlopen\nurlopen('${url}', b'')`,
    ],
  ])('from %s gets one call, and then the search stops', async (file, command, sourceFor) => {
    const root = scratch();
    const local = {
      shop: { command: ['node', '-e', COUNTER.replace('80', 'process.env.PORT')], port: 80 },
    };
    const config = { mode: 'local', local, test: command, idle: '0s' };
    writeFileSync(join(root, 'heckler.yaml'), JSON.stringify(config));
    writeFileSync(join(root, file), sourceFor(`http://${host}/customers`));
    const before = await calls();
    const { code, json } = await heckler(root, ['run', '--json']);
    expect([code, json.error.code, (await calls()) - before]).toEqual([2, 'outside-host', 1]);
    expect(json.error.next).toContain(`--allow-outside ${host}:80`);
  });
});
