import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { until } from '../../support/heckler';
import { proxied, target } from '../../support/proxied';
import { publish } from './broker';

export function faultTests(broker) {
  /** A channel whose second call of this kind meets the fault. */
  async function faulted(
    fault,
    verb,
    { confirms = false, holdLimitMs = 300, port = broker.port } = {},
  ) {
    const stack = await proxied(port, { sidecars: 2 });
    const channel = await broker.channel(stack.port, { confirms });
    const second = { protocol: 'amqp', operation: 'PUBLISH .*', occurrence: 2 };
    const delivery = { protocol: 'amqp', from: 'dependency', to: 'app', parent: 'second', fault };
    const targets = [target({ ...second, id: 'second' }), target(delivery)];
    await stack.arm({ holdLimitMs, ...(verb === 'DELIVER' ? { targets } : { ...second, fault }) });

    /** A queue of messages that were published through the sidecars, which ties their deliveries. */
    async function queueOf(...bodies) {
      const queue = await broker.queue();
      const publisher = await broker.channel(stack.port, { confirms: true });
      for (const body of bodies) await publish(publisher, queue, body);
      return queue;
    }
    return { stack, channel, queueOf };
  }

  async function expectFired(stack, fault, expected = {}) {
    await until(() => stack.records.some((call) => call.fault));
    const { calls, fired } = await stack.disarm();
    expect(fired).toEqual(['faulted']);
    expect(calls.find((call) => call.fault)).toMatchObject({ fault, ...expected });
  }

  test.each([
    ['error', 'message nacked', 'a', 'replied'],
    ['error:ACCESS_REFUSED', 'channel closed', 'a', 'replied'],
    ['error:CONNECTION_FORCED', 'channel closed', 'a', 'replied'],
    ['reset', 'channel closed', 'a', 'reset'],
    ['timeout', 'channel closed', 'a', 'hold-limit'],
    ['reply-lost', 'channel closed', 'ab', 'reset'],
    ['reply-timeout', 'channel closed', 'ab', 'hold-limit'],
    ['reply-error', 'message nacked', 'ab', 'replied'],
    ['truncate', 'channel closed', 'ab', 'reset'],
    ['delay:100', 'confirmed', 'ab', 'replied'],
    ['duplicate', 'confirmed', 'abb', 'replied'],
  ])('%s on a confirmed publish: %s, with %s queued', async (fault, told, queued, ending) => {
    const queue = await broker.queue();
    const { stack, channel } = await faulted(fault, 'PUBLISH', { confirms: true });
    expect(await publish(channel, queue, 'a')).toBe('confirmed');
    expect(await publish(channel, queue, 'b')).toBe(told);
    await expectFired(stack, fault, { ending });
    expect((await broker.drain(queue)).join('')).toBe(queued);
  });

  test.each([
    ['error', /PRECONDITION.FAILED/, 'a'],
    ['error:INTERNAL_ERROR', /INTERNAL.ERROR/, 'a'],
    ['reset', /ECONNRESET/, 'a'],
    ['timeout', null, 'a'],
    ['reply-lost', /ECONNRESET/, 'ab'],
    ['reply-error', /PRECONDITION.FAILED/, 'ab'],
    ['reply-timeout', null, 'ab'],
    ['duplicate', null, 'abb'],
  ])('%s on a publish without confirms: %s, with %s queued', async (fault, error, queued) => {
    const queue = await broker.queue();
    const { stack, channel } = await faulted(fault, 'PUBLISH');
    for (const body of 'ab') channel.sendToQueue(queue, Buffer.from(body));
    if (error) expect(await until(() => channel.errors[0])).toMatch(error);
    else await channel.checkQueue(queue);
    await expectFired(stack, fault);
    expect((await broker.drain(queue, queued.length)).join('')).toBe(queued);
  });

  test.each([
    ['error', 'message nacked', 0],
    ['duplicate', 'confirmed', 2],
  ])(
    'after %s, the confirms of a burst still reach the right messages',
    async (fault, told, copies) => {
      const queue = await broker.queue();
      const { channel } = await faulted(fault, 'PUBLISH', { confirms: true });
      const bodies = Array.from({ length: 50 }, (_, at) =>
        at === 1 ? 'x'.repeat(200_000) : `${at}`,
      );
      const answers = await Promise.all(
        bodies.map((body) => publish(channel, queue, body, { persistent: true })),
      );
      expect(answers).toEqual(bodies.map((_, at) => (at === 1 ? told : 'confirmed')));
      expect(await broker.drain(queue)).toEqual(
        bodies.toSpliced(1, 1, ...Array(copies).fill(bodies[1])),
      );
    },
  );

  test('a channel that a fault closed can be opened again', async () => {
    const queue = await broker.queue();
    const { channel } = await faulted('error', 'PUBLISH');
    for (const body of 'abc') channel.sendToQueue(queue, Buffer.from(body));
    await until(() => channel.errors[0]);
    expect(await publish(await channel.model.createConfirmChannel(), queue, 'd')).toBe('confirmed');
    expect((await broker.drain(queue, 2)).sort()).toEqual(['a', 'd']);
  });

  /** Consumes one message at a time. A message that comes again is noted in capitals. */
  async function consume(channel, queue, { noAck = false } = {}) {
    const handled = [];
    await channel.prefetch(1);
    const handle = (message) => {
      const body = message.content.toString();
      handled.push(message.fields.redelivered ? body.toUpperCase() : body);
      if (!noAck) channel.ack(message);
    };
    await channel.consume(queue, handle, { noAck }).catch(() => {});
    return handled;
  }

  test.each([
    ['duplicate', 'abB', ''],
    ['error', 'aB', ''],
    ['reply-error', 'abB', ''],
    ['delay:100', 'ab', ''],
    ['reset', 'a', 'b'],
    ['timeout', 'a', 'b'],
    ['reply-lost', 'ab', 'b'],
    ['reply-timeout', 'ab', 'b'],
    ['truncate', 'ab', 'b'],
  ])('%s on a delivery: the consumer handles %s, and "%s" is left', async (fault, seen, left) => {
    const { stack, channel, queueOf } = await faulted(fault, 'DELIVER');
    const queue = await queueOf('a', 'b');
    const handled = await consume(channel, queue);
    await until(() => handled.length === seen.length);
    await expectFired(stack, fault);
    if (!left) await channel.close();
    expect((await broker.drain(queue, left.length)).join('')).toBe(left);
    expect(handled.join('')).toBe(seen);
  });

  test('duplicate repeats a delivery that needs no ack', async () => {
    const { stack, channel, queueOf } = await faulted('duplicate', 'DELIVER');
    const handled = await consume(channel, await queueOf('a', 'b', 'c'), { noAck: true });
    await until(() => handled.includes('c'));
    await expectFired(stack, 'duplicate');
    expect(handled.join('')).toBe('abbc');
  });

  test("after a fault, a consumer's reject still reaches the broker as a reject", async () => {
    let sent = '';
    const listener = createServer((client) => {
      const upstream = connect(broker.port, '127.0.0.1').on('error', () => {});
      client.on('error', () => {}).on('data', (bytes) => (sent += bytes.toString('hex')));
      client.pipe(upstream).pipe(client);
    }).unref();
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const { channel, queueOf } = await faulted('duplicate', 'DELIVER', {
      port: listener.address().port,
    });
    const queue = await queueOf('a', 'b', 'c');
    const messages = [await channel.get(queue), await channel.get(queue), await channel.get(queue)];
    channel.ack(messages[1]);
    channel.reject(messages[2], true);
    await channel.close();
    listener.close();
    // The class and the method of basic.reject, the third tag, and the flag that requeues.
    expect(sent).toContain('003c005a' + '0000000000000003' + '01');
  });

  test('an ack of many messages repeats only the duplicated one', async () => {
    const { channel, queueOf } = await faulted('duplicate', 'DELIVER');
    const queue = await queueOf('a', 'b', 'c');
    for (let count = 0; count < 3; count++) await channel.get(queue);
    channel.ackAll();
    await channel.close();
    expect(await broker.drain(queue, 1)).toEqual(['b']);
  });

  test('a delivery that is unacknowledged at the end is unfinished, and its late ack is left alone', async () => {
    const { stack, channel, queueOf } = await faulted('duplicate', 'DELIVER');
    const queue = await queueOf('a', 'b');
    channel.ack(await channel.get(queue));
    const second = await channel.get(queue);
    const { calls, fired } = await stack.disarm();
    const deliveries = calls.filter(({ delivery }) => delivery);
    expect(deliveries.map(({ ending }) => ending)).toEqual(['replied', 'unfinished']);
    expect(fired).toEqual([]);
    channel.ack(second);
    await channel.close();
    expect(await broker.drain(queue)).toEqual([]);
  });
}
