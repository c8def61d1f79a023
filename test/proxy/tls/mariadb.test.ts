// MariaDB 11.4 and later make a certificate of their own, and prove it to the client after the login.
import { GenericContainer, Wait } from 'testcontainers';
import { authorityNamed, runTrusting } from '../../support/certificates';
import { docker } from '../../support/compose';
import { until } from '../../support/heckler';
import { proxied } from '../../support/proxied';
import { describeWith } from '../../support/requires';
import { SERVER_START_LIMIT_MS } from '../../support/servers';

const IMAGE = 'mariadb:11';
const START = `
  echo "CREATE USER app IDENTIFIED BY 'app-password';
    CREATE DATABASE shop;
    CREATE TABLE shop.orders (id int);
    GRANT ALL ON shop.* TO app;" >/tmp/init.sql
  options='--no-defaults --user=root --datadir=/tmp/data --innodb-log-file-size=8M'
  mariadb-install-db $options --skip-test-db >/dev/null
  exec mariadbd $options --socket=/tmp/socket --skip-name-resolve --init-file=/tmp/init.sql`;

describeWith(['docker', 'openssl'], "MariaDB's own certificate", () => {
  let server;
  beforeAll(async () => {
    server = await new GenericContainer(IMAGE)
      .withCommand(['sh', '-c', START])
      .withExposedPorts(3306)
      .withWaitStrategy(Wait.forLogMessage(/ready for connections/))
      .withStartupTimeout(SERVER_START_LIMIT_MS)
      .start();
  }, SERVER_START_LIMIT_MS);
  afterAll(() => server?.stop());

  async function armed() {
    const { authority } = runTrusting(authorityNamed('own').certFile);
    const stack = await proxied(server.getMappedPort(3306), { sidecars: 2, authority });
    await stack.arm({});
    return stack;
  }

  /** The client checks no server that it calls 127.0.0.1, so this spells the address another way. */
  const client = ({ port }, sql, ...options) =>
    docker([
      ...['run', '--rm', '--network=host', IMAGE, 'mariadb', '--no-defaults', ...options],
      ...['--host=127.1', `--port=${port}`, '--user=app', '--password=app-password'],
      ...['--skip-column-names', `--execute=${sql}`],
    ]);

  test('a client that checks it fails once, and is then passed through and listed', async () => {
    const stack = await armed();
    await expect(client(stack, 'SELECT 7')).rejects.toThrow(/certificate/i);
    await until(() => stack.refusals.length > 0);
    expect(await client(stack, 'SELECT 7')).toBe('7');
    expect((await stack.disarm()).tally.blindSpots).toMatchObject([
      { reason: expect.stringContaining('against its password') },
    ]);
  });

  test('a client that does not check it is read, even after a visit with no query', async () => {
    const stack = await armed();
    const unchecked = ['--ssl', '--skip-ssl-verify-server-cert'];
    await client(stack, ' ', ...unchecked);
    expect(await client(stack, "SHOW STATUS LIKE 'Ssl_version'", ...unchecked)).toMatch(/TLS/);
    await client(stack, 'INSERT INTO shop.orders VALUES (7)', ...unchecked);
    await stack.recorded();
    const { calls, tally } = await stack.disarm();
    expect([tally.blindSpots, stack.refusals]).toEqual([[], []]);
    expect(calls.map(({ operation }) => operation)).toEqual([expect.stringMatching(/^INSERT/)]);
  });
});
