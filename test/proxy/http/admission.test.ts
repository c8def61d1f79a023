import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/heckler';
import { CALLER, Rig } from '../../support/proxied';
import { bothEnds, get, rawServer } from '../../support/raw-http';

test.each([
  [
    "outlasts the server's keep-alive",
    // The pause is a turn of the event loop, in which the sidecar reads that end.
    (server) => new Promise((resolve) => server.socket.end(resolve)).then(() => sleep(50)),
  ],
  ['for long does not trust the idle connection', () => sleep(800)],
])('a request that Heckler keeps waiting %s', async (_title, meanwhile) => {
  const [rig, service] = [new Rig(), await rawServer()];
  const port = await rig.through(CALLER, 'inbound', service.port);
  rig.admits = false;
  const execution = await rig.arm();
  const { client, server } = await bothEnds(port, service);
  client.send(get('/invoices', `heckler-execution: ${execution}\r\n`));
  const { ticket } = await until(() => rig.notices.find(({ type }) => type === 'waiting'));

  await meanwhile(server);
  rig.admit(ticket);

  const second = await service.next();
  await second.hears('GET /invoices');
  second.send('HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\npaid');
  await client.hears('paid');
  expect([client.closed, server.text]).toEqual([null, '']);
});
