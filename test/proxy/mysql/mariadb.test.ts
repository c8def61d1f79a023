import { describeWith } from '../../support/requires';
import { output } from '../ordered/programs';
import { startMariadb } from '../ordered/servers';
import { expectOwnClientAlike, testSessions } from './sessions';

describeWith(['/usr/sbin/mariadbd', 'mariadb'], 'MariaDB', () => {
  let server;
  beforeAll(async () => void (server = await startMariadb()));
  testSessions(() => server);
  afterAll(() => server.stop());

  test('its own client, which has capabilities of its own, behaves alike', () =>
    expectOwnClientAlike(server.port, (port, sql) => {
      const login = ['-h127.0.0.1', `-P${port}`, '-uapp', `-p${server.password}`, 'app'];
      return output('mariadb', '--no-defaults', ...login, '-e', sql);
    }));
});
