import { Client } from 'pg';
import { testFaults } from './ordered/contract';
import { startPglite } from './ordered/servers';

let server;
beforeAll(async () => {
  server = await startPglite();
  await queryDirectly('CREATE TABLE orders (name text)');
});
afterAll(() => server.stop());

async function open(port) {
  const client = new Client({ host: '127.0.0.1', port, user: 'postgres' }).on('error', () => {});
  await client.connect();
  return client;
}

async function queryDirectly(...query) {
  const client = await open(server.port);
  return client.query(...query).finally(() => client.end());
}

testFaults({
  protocol: 'postgres',
  port: () => server.port,
  operation: 'INSERT .*',
  async connect(port) {
    const client = await open(port);
    return {
      write: (name) =>
        client.query('INSERT INTO orders VALUES ($1)', [name]).then(
          () => 'success',
          (error) => (error.severity ? error.code : 'cut'),
        ),
      close: () => client.end(),
    };
  },
  timesDone: async (name) =>
    (await queryDirectly('SELECT FROM orders WHERE name = $1', [name])).rowCount,
  codes: ['53000', '40001'],
  success: 'OK',
});
