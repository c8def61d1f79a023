import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MemoryBus } from '../../bus/memory';
import { RedisBus } from '../../bus/redis';
import { freePort } from '../support/compose';
import { until } from '../support/heckler';
import { describeWith } from '../support/requires';

const password = 'open sesame';
const poll = (round) => ({ type: 'poll', round: String(round) });

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function closing(bus) {
  cleanUps.push(() => bus.close());
  return bus;
}

async function inbox(bus, topic = 'orders') {
  const received = [];
  await bus.subscribe(topic, (message) => received.push(message));
  return received;
}

function startRedis(port) {
  const options = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--requirepass', password];
  const redis = spawn('redis-server', options.map(String), { stdio: 'ignore' });
  const exited = once(redis, 'exit');
  const stop = () => (redis.kill('SIGKILL'), exited);
  cleanUps.push(stop);
  return { stop, stall: () => redis.kill('SIGSTOP') };
}

const redisBus = (port) => closing(new RedisBus({ host: '127.0.0.1', port, password }));

/** `open` gives the two ends of one bus. */
function keepsTheContract(open) {
  test('delivers every message once and in order, to every subscriber of its topic', async () => {
    const [near, far] = await open();
    const notices = await inbox(near, 'notices');
    const inboxes = [await inbox(far), await inbox(far), await inbox(near)];
    const sent = Array.from({ length: 500 }, (_, round) => poll(round));
    for (const message of sent) near.publish('orders', message);
    await until(() => inboxes.every((received) => received.length >= sent.length));
    expect(inboxes).toEqual([sent, sent, sent]);
    expect(notices).toEqual([]);
  });

  test('delivers a copy as JSON, later, however large', async () => {
    const [near] = await open();
    const received = await inbox(near);
    const ticket = 'é\0\r\n🎟'.repeat(200_000);
    const message = { type: 'admit', ticket, absent: undefined };
    near.publish('orders', message);
    message.ticket = 'changed';
    expect(received).toEqual([]);
    await until(() => received.length > 0);
    expect(received).toStrictEqual([{ type: 'admit', ticket }]);
  });

  test('keeps nothing for a late subscriber', async () => {
    const [near, far] = await open();
    const early = await inbox(near);
    near.publish('orders', poll(1));
    await until(() => early.length === 1);
    const late = await inbox(far);
    near.publish('orders', poll(2));
    await until(() => late.length > 0);
    expect(late).toEqual([poll(2)]);
  });

  test('delivers nothing once closed, and can be closed twice', async () => {
    const [near] = await open();
    const received = await inbox(near);
    near.publish('orders', poll(1));
    await near.close();
    near.publish('orders', poll(2));
    await near.close();
    await new Promise(setImmediate);
    expect(received).toEqual([]);
  });
}

describe('the in-memory bus', () => {
  keepsTheContract(() => Array(2).fill(closing(new MemoryBus())));
});

describeWith(['redis-server'], 'the Redis bus', () => {
  let port;
  beforeEach(async () => (port = Number(await freePort())));

  keepsTheContract(() => (startRedis(port), [redisBus(port), redisBus(port)]));

  test('subscribes once Redis is there', async () => {
    const bus = redisBus(port);
    const subscribed = inbox(bus);
    bus.publish('orders', poll('too early'));
    startRedis(port);
    const received = await subscribed;
    bus.publish('orders', poll(1));
    await until(() => received.length > 0);
    expect(received).toEqual([poll(1)]);
  });

  test('subscribes again after a restart, and never resends what was lost', async () => {
    const redis = startRedis(port);
    const bus = redisBus(port);
    const received = await inbox(bus);
    redis.stall();
    bus.publish('orders', poll('unanswered'));
    await redis.stop();
    bus.publish('orders', poll('during the outage'));
    startRedis(port);
    await until(() => (bus.publish('orders', poll('after')), received.length > 0));
    expect(new Set(received.map(({ round }) => round))).toEqual(new Set(['after']));
  });

  test('closing ends a subscription that still waits', async () => {
    const bus = redisBus(port);
    const subscribed = inbox(bus);
    await bus.close();
    await expect(subscribed).resolves.toEqual([]);
  });

  test('closes while Redis is stalled', async () => {
    const redis = startRedis(port);
    const bus = redisBus(port);
    await inbox(bus);
    redis.stall();
    bus.publish('orders', poll(1));
    await expect(bus.close()).resolves.toBeUndefined();
  });
});
