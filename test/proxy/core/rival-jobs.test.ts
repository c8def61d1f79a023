// A worker that has fetched two jobs before it starts on either.
import Redis from 'ioredis';
import { target } from '../../support/proxied';
import { bothEnds, get, httpDependency, ok, rawServer } from '../../support/raw-http';
import { describeWith } from '../../support/requires';
import { startRedis } from '../ordered/servers';
import { send, service } from './service';

const BRIEF_SETTLE_MS = 1000;
const ORDERS = ['ord_10001', 'ord_10002'];
const SEATS = { '/orders/ord_10001': 'row_A7001', '/orders/ord_10002': 'row_B7002' };

describeWith(['redis-server'], 'the calls of two jobs in one worker', () => {
  let server;
  const clients = [];
  beforeAll(async () => (server = await startRedis()));
  afterEach(() => clients.splice(0).forEach((client) => client.disconnect()));
  afterAll(() => server.stop());

  /** Queues a job for each order. `jobsOfCalls` gives the order of the job that each call went to. */
  async function queued(queue, { targets = [], orders = ORDERS, settleMs = 60_000 } = {}) {
    const app = await service();
    const redisOf = async (name) => {
      const port = await app.through(name, 'outbound', server.port, { service: 'redis' });
      return clients[clients.push(new Redis(port, '127.0.0.1')) - 1];
    };
    const [shop, worker] = [await redisOf('app'), await redisOf('worker')];
    const { port } = await httpDependency(({ url }, reply) =>
      setTimeout(() => reply.end(SEATS[url]), url === '/pack/ord_1' ? 1.5 * BRIEF_SETTLE_MS : 0),
    );
    const out = await app.through('worker', 'outbound', port, { service: 'booking' });
    const lateWork = { origins: [], jobTables: [] };
    const entry = await app.enter('/buy', {
      mark: await app.arm({ settleMs, lateWork, targets }),
    });
    for (const order of orders) await queue(shop, order);
    await entry.reply();

    const jobsOfCalls = async (...paths) => {
      for (const path of paths) await send(out, path);
      const { calls } = await app.disarm();
      const orderOf = ({ parentKey }) =>
        /ord_\d+/.exec(calls.find(({ key }) => key === parentKey).request.body)[0];
      return calls.filter(({ to }) => to === 'booking').map(orderOf);
    };
    return { app, worker, out, jobsOfCalls };
  }

  test('go to the job that has learned their values, or whose last call has just ended', async () => {
    const { worker, jobsOfCalls } = await queued((shop, order) => shop.rpush('rq:queue:q', order));
    await worker.lpop('rq:queue:q');
    await worker.lpop('rq:queue:q');
    const [first, second] = ORDERS;
    const later = ['/hold/row_A7001', '/log', '/hold/row_B7002', '/log'];
    expect(await jobsOfCalls(...Object.keys(SEATS), ...later)).toEqual([
      ...[first, second],
      ...[first, first, second, second],
    ]);
  });

  test.each([
    ['in that order', [0, 1]],
    ['in the other order', [1, 0]],
  ])('go to the job that opened their connection, if two are used %s', async (_, turns) => {
    const { app, worker, out, jobsOfCalls } = await queued((shop, order) =>
      shop.rpush('rq:queue:q', order),
    );
    const slow = await rawServer();
    const port = await app.through('worker', 'outbound', slow.port, { service: 'booking' });
    await worker.lpop('rq:queue:q');
    await worker.lpop('rq:queue:q');
    for (const path of Object.keys(SEATS)) await send(out, path);
    const connections = [await bothEnds(port, slow), await bothEnds(port, slow)];
    for (const { client, server } of turns.map((turn) => connections[turn])) {
      client.send(get('/mail'));
      await server.hears('/mail');
      server.send(ok('sent'));
      await client.hears('sent');
    }
    expect(await jobsOfCalls()).toEqual([...ORDERS, ...turns.map((turn) => ORDERS[turn])]);
  });

  test('are told apart by an id too short to follow, however long the first job takes', async () => {
    const orders = ['ord_1', 'ord_2', 'ord_3'];
    const add = (shop, order) => shop.xadd('batch', '*', 'order', order);
    const { worker, jobsOfCalls } = await queued(add, { orders, settleMs: BRIEF_SETTLE_MS });
    await worker.xgroup('CREATE', 'batch', 'workers', 0);
    await worker.xreadgroup('GROUP', 'workers', 'me', 'STREAMS', 'batch', '>');
    expect(await jobsOfCalls(...orders.map((order) => `/pack/${order}`))).toEqual(orders);
  });

  test('are not drawn to a job that only waits to be repeated', async () => {
    const redis = { protocol: 'redis', from: 'app', to: 'redis' };
    const { worker, jobsOfCalls } = await queued(
      (shop, order) => shop.xadd('orders', '*', 'order', order),
      {
        targets: [
          target({ id: 'entry', parent: null, from: 'test', to: 'app' }),
          target({ ...redis, id: 'add', occurrence: 2 }),
          target({ ...redis, parent: 'add', from: 'redis', to: 'worker', fault: 'duplicate' }),
        ],
      },
    );
    await worker.xgroup('CREATE', 'orders', 'workers', 0);
    await worker.xreadgroup('GROUP', 'workers', 'me', 'STREAMS', 'orders', '>');
    expect(await jobsOfCalls(...Object.keys(SEATS))).toEqual(ORDERS);
  });
});
