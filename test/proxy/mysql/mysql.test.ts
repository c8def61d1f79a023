import { createAuthority } from '../../../trust/authority';
import { expectTransparent, proxied } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { SERVER_START_LIMIT_MS, startServer } from '../../support/servers';
import { output } from '../ordered/programs';
import { expectOwnClientAlike, testSessions } from './sessions';

describeWith(['docker'], 'MySQL', () => {
  let server;
  const asRoot = async (sql) => {
    const { exitCode } = await server.container.exec([
      'mysql',
      '-uroot',
      `-p${server.password}`,
      '-e',
      sql,
    ]);
    expect(exitCode).toBe(0);
  };
  beforeAll(async () => {
    server = await startServer('mysql');
    await asRoot(
      'SET GLOBAL local_infile = 1, GLOBAL innodb_flush_log_at_trx_commit = 0, GLOBAL sync_binlog = 0',
    );
  }, SERVER_START_LIMIT_MS);
  const { open, armed } = testSessions(() => server);
  afterAll(() => server.stop());

  test('its own client, with query attributes and no EOF packets, behaves alike', () => {
    const run = (port, sql) =>
      output(
        ...[
          'docker',
          'run',
          '--rm',
          '--network',
          'host',
          'mysql:8',
          'mysql',
          '-h127.0.0.1',
          `-P${port}`,
        ],
        ...[
          '-uapp',
          `-p${server.password}`,
          '--ssl-mode=DISABLED',
          '--get-server-public-key',
          'app',
          '-e',
          sql,
        ],
      );
    return expectOwnClientAlike(server.port, run, 'query_attributes trace abc;');
  });

  test('inside the TLS that it offers by default, a first login and a fault are followed', async () => {
    await asRoot('FLUSH PRIVILEGES');
    const stack = await proxied(server.port, { sidecars: 2, authority: createAuthority([]) });
    await stack.arm({ fault: 'error', protocol: 'mysql', operation: 'CREATE .*' });
    const client = await open(stack.port, { ssl: { rejectUnauthorized: false } });
    const create = 'CREATE TEMPORARY TABLE seats (name text)';
    await expect(client.query(create)).rejects.toMatchObject({ errno: 1041 });
    await client.query(create);
    const ownClient = ['docker', 'run', '--rm', '--network', 'host', 'mysql:8', 'mysql', '-N'];
    const login = ['-h127.0.0.1', `-P${stack.port}`, '-uapp', `-p${server.password}`, 'app'];
    const cipher = await output(
      ...ownClient,
      ...login,
      '-e',
      `${create}; SHOW STATUS LIKE 'Ssl_cipher'`,
    );
    expect(cipher).toMatch(/TLS_/);
    const { calls, tally } = await stack.disarm();
    expect(calls.filter(({ operation }) => operation.startsWith('CREATE'))).toHaveLength(3);
    expect(tally.blindSpots).toEqual([]);
  });

  test('a first login, by RSA, and a switch of method are followed', async () => {
    // This empties the cache by which a later login is quick.
    await asRoot(`CREATE USER other IDENTIFIED WITH sha256_password BY '${server.password}';
      GRANT SELECT ON app.* TO other; FLUSH PRIVILEGES`);
    const stack = await armed();
    for (const user of ['app', 'other']) {
      await (await open(stack.port, { user })).query('SELECT * FROM seats');
    }
    const { calls, tally } = await stack.disarm();
    expect([calls.length, tally.blindSpots]).toEqual([2, []]);
  });

  test('TLS goes ahead, and is listed', async () => {
    const { calls, tally } = await expectTransparent(server.port, async (port) => {
      const client = await open(port, { ssl: { rejectUnauthorized: false } });
      const [[{ Value }]] = await client.query("SHOW STATUS LIKE 'Ssl_version'");
      expect(Value).toMatch(/^TLS/);
    });
    expect([calls, tally.blindSpots]).toMatchObject([[], [{ reason: 'TLS' }]]);
  });
});
