import { startComposeStack } from '../../compose';
import { composeOptions, docker, leftovers, projectOf } from '../support/compose';
import { describeWith } from '../support/requires';

const node = (script, rest = {}) => ({
  image: 'node:24-slim',
  command: ['node', '-e', script],
  ...rest,
});

/** As RabbitMQ does, it opens another port first, and passes its health check before it serves. */
const brokerAfter = (ms) =>
  node(
    `net.createServer().listen(25672);
    setTimeout(() => net.createServer((client) => {
      console.log('a consumer connected');
      client.on('error', () => {}).resume();
    }).listen(5672), ${ms});`,
    { expose: ['5672'], healthcheck: { test: ['CMD', 'true'], interval: '1s' } },
  );

/** Sleeps between its attempts, so it looks as idle as a worker that is ready. */
const worker = node(
  `const attempt = () => net.connect(5672, process.env.BROKER).on('error', () => setTimeout(attempt, 5500));
  attempt();`,
  { environment: { BROKER: 'broker' } },
);

const stackOf = (services) => projectOf({ 'compose.yaml': JSON.stringify({ services }) });

describeWith(['docker'], 'a broker that listens late', () => {
  test('is waited for by name, and then so is its consumer', async () => {
    const lines = [];
    const root = stackOf({ broker: brokerAfter(7000), worker });
    const stack = await startComposeStack(
      composeOptions(root, { progress: (line) => lines.push(line) }),
    );
    try {
      const log = await docker(['compose', 'logs', 'broker'], { cwd: root, env: stack.env });
      expect(log).toContain('a consumer connected');
      expect(lines).toContain('Waiting for worker to connect to broker');
    } finally {
      await stack.stop();
    }
    expect(await leftovers(root)).toEqual([]);
  });
});
