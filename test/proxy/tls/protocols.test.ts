// Each protocol's own client and server, with TLS as that protocol starts it.
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { connect as connectAmqp } from 'amqplib';
import { Redis } from 'ioredis';
import { MongoClient } from 'mongodb';
import { createTransport } from 'nodemailer';
import { Client } from 'pg';
import { SMTPServer } from 'smtp-server';
import { authorityNamed, certify, runTrusting } from '../../support/certificates';
import { until } from '../../support/heckler';
import { CALLER, listen, proxied } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { SERVER_START_LIMIT_MS, startServer } from '../../support/servers';
import { output } from '../ordered/programs';
import { postgresProgram, startPostgres, startRedis } from '../ordered/servers';

const own = authorityNamed('own');
const leaf = certify('store', { issuer: own });
const {
  authority,
  copies: [{ ca }],
} = runTrusting(own.certFile);

async function armed(port, plan = {}, trusted = authority) {
  const stack = await proxied(port, { sidecars: 2, authority: trusted });
  await stack.arm(plan);
  return stack;
}

/** The operations that were read, after checking that nothing went unread. */
async function operations(stack) {
  await stack.recorded();
  const { calls, tally } = await stack.disarm();
  expect([tally.blindSpots, stack.refusals]).toEqual([[], []]);
  return calls.map(({ operation }) => operation);
}

test('gRPC is read and faulted', async () => {
  const same = (bytes) => bytes;
  const server = new grpc.Server();
  server.register(
    '/shop.Till/Charge',
    (call, reply) => reply(null, call.request),
    same,
    same,
    'unary',
  );
  const identity = { private_key: Buffer.from(leaf.key), cert_chain: Buffer.from(leaf.cert) };
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind('127.0.0.1:0', grpc.ServerCredentials.createSsl(null, [identity]));
  const stack = await armed(port, { fault: 'error', protocol: 'grpc' });
  const client = new grpc.Client(
    `127.0.0.1:${stack.port}`,
    grpc.credentials.createSsl(Buffer.from(ca)),
    {
      'grpc.ssl_target_name_override': 'localhost',
      'grpc.enable_http_proxy': 0,
    },
  );
  const call = promisify(client.makeUnaryRequest.bind(client));
  const charge = () =>
    call('/shop.Till/Charge', same, same, Buffer.of(8, 1)).catch(({ code }) => code);
  try {
    expect([await charge(), await charge()]).toEqual([grpc.status.UNAVAILABLE, Buffer.of(8, 1)]);
    expect(await operations(stack)).toContain('/shop.Till/Charge');
  } finally {
    client.close();
    server.forceShutdown();
  }
});

test.each([
  ['STARTTLS', false],
  ['TLS from the start', true],
])('SMTP with %s is read and faulted, and stays encrypted', async (_, secure) => {
  const accepted = [];
  const server = new SMTPServer({
    ...{ secure, key: leaf.key, cert: leaf.cert, disableReverseLookup: true },
    onAuth: ({ username }, _session, done) => done(null, { user: username }),
    onData: (stream, session, done) =>
      stream.resume().on('end', () => done(void accepted.push(session.secure))),
  }).on('error', () => {});
  const stack = await armed(await listen(server.server), { fault: 'reply-lost', protocol: 'smtp' });
  const mailer = createTransport({
    ...{ host: '127.0.0.1', port: stack.port, secure, requireTLS: true, tls: { ca } },
    auth: { user: 'shop', pass: 'hunter2' },
  });
  const send = () =>
    mailer.sendMail({ from: 'a@shop.test', to: 'b@shop.test', subject: 'Hello', text: 'Hi' }).then(
      () => 'sent',
      () => 'failed',
    );
  expect([await send(), await send(), accepted]).toEqual(['failed', 'sent', [true, true]]);
  expect(await operations(stack)).toEqual(['MAIL', 'MAIL']);
});

describeWith(['redis-server'], 'Redis', () => {
  test('is read', async () => {
    const server = await startRedis(leaf);
    const stack = await armed(server.port);
    const client = new Redis({ host: '127.0.0.1', port: stack.port, tls: { ca } });
    try {
      expect(await client.set('cart', '1')).toBe('OK');
      expect(await operations(stack)).toEqual(['SET cart']);
    } finally {
      client.disconnect();
      await server.stop();
    }
  });
});

describeWith([postgresProgram('initdb'), 'psql'], 'PostgreSQL', () => {
  let server;
  let run;
  beforeAll(async () => {
    server = await startPostgres('hunter2');
    run = runTrusting(server.certFile);
    const create = 'CREATE TABLE orders (name text)';
    await psql(server.port, `sslrootcert=${server.certFile}`, create);
  });
  afterAll(() => server.stop());

  const INSERT = "INSERT INTO orders VALUES ('lamp')";
  const psql = (port, settings = '', sql = INSERT) => {
    const login = `host=127.0.0.1 port=${port} user=postgres password=hunter2`;
    const checks = `sslmode=verify-ca sslrootcert=${run.copies[0].file}`;
    return output('psql', '-XAt', `${login} ${checks} ${settings}`, '-c', sql).catch(
      () => 'failed',
    );
  };

  test('is read and faulted for pg', async () => {
    const stack = await armed(server.port, { fault: 'error', protocol: 'postgres' }, run.authority);
    const ssl = { ca: run.copies[0].ca, checkServerIdentity: () => undefined };
    const client = new Client({
      host: '127.0.0.1',
      port: stack.port,
      user: 'postgres',
      password: 'hunter2',
      ssl,
    });
    await client.connect();
    await expect(client.query(INSERT)).rejects.toMatchObject({ code: '53000' });
    expect((await client.query(INSERT)).rowCount).toBe(1);
    await client.end();
    expect(await operations(stack)).toHaveLength(2);
  });

  test('is read for libpq, which binds its login to the certificate if it can', async () => {
    const stack = await armed(server.port, {}, run.authority);
    expect(await psql(stack.port)).toBe('INSERT 0 1\n');
    expect(await operations(stack)).toEqual(['INSERT INTO orders VALUES (?)']);
  });

  test.each([
    ['the client insists on binding', 'channel_binding=require', 'db'],
    ['the server is outside the stack, and so is never reached in the clear', '', null],
  ])('is passed through and listed when %s', async (_, settings, service) => {
    const stack = await armed(server.port, {}, run.authority);
    const port = await stack.through(CALLER, 'outbound', server.port, { service });
    await psql(port, settings);
    await until(() => stack.refusals.length > 0);
    const encrypted = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
    expect(await psql(port, settings, encrypted)).toBe('t\n');
    expect((await stack.disarm()).tally.blindSpots).toMatchObject([
      { reason: expect.stringContaining('channel binding') },
    ]);
  });
});

describeWith(['docker'], 'servers in containers', () => {
  const env = { IDENTITY: leaf.cert + leaf.key, CA: own.cert };
  const withFiles = (script) => [
    ...['sh', '-c'],
    `echo "$IDENTITY" >/tmp/identity.pem && echo "$CA" >/tmp/ca.pem && ${script}`,
  ];

  test(
    'MongoDB is read',
    async () => {
      const files = '--tlsCertificateKeyFile /tmp/identity.pem --tlsCAFile /tmp/ca.pem';
      const mode = '--tlsMode requireTLS --tlsAllowConnectionsWithoutCertificates';
      const command = withFiles(`exec mongod --bind_ip_all ${mode} ${files}`);
      const server = await startServer('mongo', { env, command });
      const stack = await armed(server.port);
      const client = new MongoClient(server.urlAt(stack.port), { tls: true, ca });
      try {
        await client.db().collection('orders').insertOne({ name: 'lamp' });
        expect(await operations(stack)).toEqual(['insert orders']);
      } finally {
        await client.close();
        await server.stop();
      }
    },
    SERVER_START_LIMIT_MS,
  );

  test(
    'AMQP is read',
    async () => {
      const SETTINGS = [
        ...['listeners.tcp = none', 'listeners.ssl.default = 5672', 'loopback_users = none'],
        ...['certfile', 'keyfile'].map((name) => `ssl_options.${name} = /tmp/identity.pem`),
        'ssl_options.cacertfile = /tmp/ca.pem',
      ].join('\n');
      const server = await startServer('rabbitmq', {
        env: { ...env, SETTINGS, RABBITMQ_CONFIG_FILE: '/tmp/rabbitmq.conf' },
        command: withFiles('echo "$SETTINGS" >$RABBITMQ_CONFIG_FILE && exec rabbitmq-server'),
      });
      try {
        const stack = await armed(server.port);
        const url = server.urlAt(stack.port).replace('amqp:', 'amqps:');
        const connection = await connectAmqp(url, { ca: [ca], servername: 'localhost' });
        const channel = await connection.createConfirmChannel();
        await channel.assertQueue('jobs');
        channel.sendToQueue('jobs', Buffer.from('ship'));
        await channel.waitForConfirms();
        await connection.close();
        expect(await operations(stack)).toContainEqual(expect.stringMatching(/^publish .*jobs/i));
      } finally {
        await server.stop();
      }
    },
    SERVER_START_LIMIT_MS,
  );
});
