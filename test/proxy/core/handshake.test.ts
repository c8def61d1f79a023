import { until } from '../../support/heckler';
import { bothEnds, get, ok, rawServer } from '../../support/raw-http';
import { fixedWindow, keyOf, service, sighted } from './service';

/** A connection opened during a marked request, which has since been answered and has settled. */
async function opened(settings = {}) {
  const app = await service();
  const dependency = await rawServer();
  const port = await app.through('app', 'outbound', dependency.port, { service: 'mail' });
  const entry = await app.enter('/checkout', {
    mark: await app.arm({ ...fixedWindow(0), ...settings }),
  });
  const ends = await bothEnds(port, dependency);
  await until(async () => (await app.status()).marked.inFlight === 2);
  await entry.reply();
  return { app, entry, ...ends };
}

const settled = (app) => until(async () => (await app.status()).marked.inFlight === 0);

test('a first call that follows a slow handshake belongs to the request that opened it', async () => {
  const { app, entry, client, server } = await opened();
  expect(await app.status()).toMatchObject({ marked: { inFlight: 1 } });
  client.send(get('/first'));
  await server.hears('/first');
  server.send(ok('done'));
  await client.hears('done');
  await app.call('/later');
  expect((await app.disarm()).calls).toMatchObject([{ to: 'mail', parentKey: keyOf(entry) }]);
});

test('a connection that turns out to carry noise keeps nothing open', async () => {
  const { app, client, server } = await opened({ noise: [{ to: 'mail' }] });
  client.send(get('/poll'));
  await server.hears('/poll');
  await app.call('/later');
  expect(sighted(await app.disarm())).toEqual([
    'app GET /poll: noise',
    'app GET /later: background',
  ]);
});

test.each([
  ['is greeted and then left idle', ({ server }) => server.send('220 mail ESMTP\r\n')],
  ['closes', ({ client }) => client.socket.resetAndDestroy()],
  ['is never used', () => {}],
])('a connection that %s lets the execution settle', async (_, act) => {
  const connection = await opened();
  act(connection);
  await settled(connection.app);
  await connection.app.call('/later');
  expect((await connection.app.disarm()).calls).toEqual([]);
});
