import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { repository, until } from '../../support/heckler';
import { kept } from '../../support/kept';
import { dial, expectTransparent, proxied, resplit } from '../../support/proxied';
import { python } from '../../support/requires';
import { publish } from './broker';

const runPython = async (script, port) =>
  (await promisify(execFile)(python, [join(repository, 'test/fixtures/amqp', script), port]))
    .stdout;

const operations = (calls) => calls.map(({ operation, reply }) => `${operation} ${reply?.result}`);

export function transparencyTests(broker) {
  async function workload(port, largeSize) {
    const channel = await broker.channel(port, { confirms: true, query: '?frameMax=8192' });
    const seen = [];
    channel.on('return', ({ fields }) => seen.push(fields.replyText));
    await channel.assertExchange('shop', 'topic');
    const { queue } = await channel.assertQueue('', { exclusive: true });
    await channel.bindQueue(queue, 'shop', 'order.*');
    const headers = { password: 'hunter2', at: { '!': 'timestamp', value: 9 }, ratio: 0.5 };
    channel.publish('shop', 'order.paid', Buffer.from('{"id":9007199254740993}'), { headers });
    channel.publish('shop', 'order.empty', Buffer.alloc(0));
    channel.publish('shop', 'order.large', Buffer.alloc(largeSize, 0xfe));
    channel.publish('shop', 'nobody', Buffer.from('lost'), { mandatory: true });
    await channel.waitForConfirms();
    const messages = [];
    await channel.consume(queue, (message) => messages.push(message));
    await until(() => messages.length === 3);
    channel.ack(messages[2], true);
    for (const { content, properties } of messages) {
      seen.push([createHash('sha1').update(content).digest('hex'), properties]);
    }
    channel.publish('absent', '', Buffer.from('x'), {}, () => {});
    await until(() => channel.errors.length > 0);
    await channel.model.close();
    return [...seen, ...channel.errors];
  }

  test('amqplib behaves alike direct and proxied, and only messages are calls', async () => {
    const { calls, tally } = await expectTransparent(broker.port, (port) =>
      workload(port, 300_000),
    );
    expect(operations(calls)).toEqual([
      'PUBLISH shop order.paid ACK',
      'PUBLISH shop order.empty ACK',
      'PUBLISH shop order.large ACK',
      'PUBLISH shop nobody NO_ROUTE',
      ...Array(3).fill('DELIVER (temporary) ACK'),
      'PUBLISH absent NOT_FOUND',
    ]);
    expect(calls[0].request.body).toContain('"message":{"id":9007199254740993}');
    expect(calls[2].request.body).toContain('[binary, 300000 bytes]');
    expect(JSON.stringify(calls.map(kept))).not.toContain('hunter2');
    expect(tally.blindSpots).toEqual([]);
  });

  test.each([1, 2])('bytes may be split anywhere (seed %d)', async (seed) => {
    const stack = await proxied(await resplit(broker.port, seed, 9));
    await stack.arm();
    const result = await workload(await resplit(stack.port, seed + 10, 9), 9000);
    expect(result).toEqual(await workload(broker.port, 9000));
    expect((await stack.disarm()).calls).toHaveLength(8);
  });

  test('pika behaves alike direct and proxied', async () => {
    const { calls, result } = await expectTransparent(broker.port, (port) =>
      runPython('with_pika.py', port),
    );
    expect(result).toMatch(/^returned\n(.*message \d.*\n){3}$/);
    expect(operations(calls)).toEqual([
      ...Array(3).fill('PUBLISH (temporary) ACK'),
      'PUBLISH nowhere NO_ROUTE',
      'DELIVER (temporary) REJECT',
      ...Array(2).fill('DELIVER (temporary) ACK'),
    ]);
  });

  test('Celery behaves alike, its messages are named by their task, and its events are no calls', async () => {
    const stack = await proxied(broker.port, { sidecars: 2 });
    await stack.arm();
    expect(await runPython('with_celery.py', stack.port)).toBe('5\n');
    const { calls } = await stack.disarm();
    expect(calls.map(({ operation }) => operation.replace(/[\da-f-]{36}/, 'ID'))).toEqual([
      'queue the job sums.add',
      'deliver the job sums.add',
      'PUBLISH ID',
      'DELIVER ID',
    ]);
    expect(await runPython('with_celery.py', broker.port)).toBe('5\n');
  });

  test('heartbeats keep a connection alive while a confirm is held back', async () => {
    const stack = await proxied(broker.port);
    const channel = await broker.channel(stack.port, { confirms: true, query: '?heartbeat=1' });
    await stack.arm({ fault: 'delay:3200', protocol: 'amqp' });
    expect(await publish(channel, await broker.queue(), 'slow')).toBe('confirmed');
    expect(channel.errors).toEqual([]);
  });

  test('bytes that are no frame reach the broker, and are listed', async () => {
    const stack = await proxied(broker.port);
    await stack.arm();
    const socket = await dial(stack.port);
    socket.resume().write('AMQP\x00\x00\x09\x01' + '\xff'.repeat(64), 'latin1');
    await Promise.race([once(socket, 'end'), once(socket, 'close')]).catch(() => {});
    expect((await stack.disarm()).tally.blindSpots).toMatchObject([{ reason: 'malformed AMQP' }]);
  });
}
