import { randomUUID } from 'node:crypto';
import { connect } from 'amqplib';
import { until } from '../../support/heckler';
import { SERVER_START_LIMIT_MS, startServer } from '../../support/servers';

/** One RabbitMQ for a suite, with a channel that goes to it directly. */
export function sharedBroker() {
  const connections = [];
  const broker = {
    port: 0,
    direct: undefined,

    /** A channel through `port`. Its `errors` gathers the messages of all that goes wrong. */
    async channel(port, { confirms = false, query = '' } = {}) {
      const connection = await connect(`amqp://guest:guest@127.0.0.1:${port}${query}`, {
        noDelay: true,
      });
      connections.push(connection);
      const channel = await (confirms
        ? connection.createConfirmChannel()
        : connection.createChannel());
      const errors = [];
      const note = (error) => error && errors.push(error.message);
      connection.on('error', note).on('close', note);
      channel.on('error', note);
      return Object.assign(channel, { errors, model: connection });
    },

    async queue(...messages) {
      const { queue } = await broker.direct.assertQueue(`q-${randomUUID()}`, { durable: true });
      for (const message of messages) broker.direct.sendToQueue(queue, Buffer.from(message));
      await broker.direct.waitForConfirms();
      return queue;
    },

    /** Empties a queue once it holds at least this many messages, and returns them. */
    async drain(queue, atLeast = 0) {
      await until(async () => (await broker.direct.checkQueue(queue)).messageCount >= atLeast);
      const bodies = [];
      for (let message; (message = await broker.direct.get(queue, { noAck: true }));) {
        bodies.push(message.content.toString());
      }
      return bodies;
    },
  };

  let server;
  beforeAll(async () => {
    server = await startServer('rabbitmq');
    broker.port = server.port;
    broker.direct = await broker.channel(server.port, { confirms: true });
  }, SERVER_START_LIMIT_MS);
  afterAll(async () => {
    for (const connection of connections) connection.connection.stream.destroy(new Error('Done'));
    await server?.stop();
  });
  return broker;
}

/** Resolves with `confirmed`, or with why not. */
export const publish = (channel, queue, body, options = {}) =>
  new Promise((resolve) =>
    channel.sendToQueue(queue, Buffer.from(body), options, (error) =>
      resolve(error ? error.message : 'confirmed'),
    ),
  );
