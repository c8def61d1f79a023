import { startComposeStack } from '../../compose';
import { composeOptions, docker, leftovers, projectOf, uniqueName } from '../support/compose';
import { until } from '../support/heckler';
import { describeWith } from '../support/requires';

const SERVER = `
require('node:http').createServer((request, response) => {
  if (request.url === '/crash') console.error('going down'), process.exit(3);
  fetch('http://plain:8080').then(() => response.end('up'), () => response.end('alone'));
}).listen(8080)`;
const PLAIN = "require('node:http').createServer((_, response) => response.end()).listen(8080)";

const node = (script, rest) => ({
  image: 'node:24-slim',
  command: ['node', '-e', script],
  ...rest,
});

describeWith(['docker'], 'a Compose stack between executions', () => {
  const volume = uniqueName('theirs');
  const root = projectOf({
    'compose.yaml': JSON.stringify({
      services: {
        web: node(SERVER, {
          ports: ['8080'],
          restart: 'on-failure',
          stop_signal: 'SIGINT',
          init: true,
        }),
        plain: node(PLAIN, { labels: { 'heckler.wrap': 'false' }, volumes: ['theirs:/theirs'] }),
      },
      volumes: { theirs: { external: true, name: volume } },
    }),
  });
  let stack;
  const compose = (...args) => docker(['compose', ...args], { cwd: root, env: stack.env });
  const get = async (path) =>
    (await fetch(stack.env.HECKLER_URL_WEB + path, { headers: { connection: 'close' } })).text();

  const answered = new Set();
  async function expectWorking() {
    expect(await get('/')).toBe('up');
    const round = String(Math.random());
    stack.bus.publish('orders', { type: 'poll', round });
    await until(() => answered.has(round), 'the sidecar to answer');
    expect(await stack.events()).toMatchObject({ crashes: [], troubles: [] });
  }

  beforeAll(async () => {
    await docker(['volume', 'create', volume]);
    stack = await startComposeStack(composeOptions(root, { allowExternalVolumes: true }));
    await stack.bus.subscribe('notices', ({ round }) => answered.add(round));
  });
  beforeEach(() => stack.prepare({ afterTrouble: false }));
  afterAll(async () => {
    await stack?.stop();
    await docker(['volume', 'rm', volume]);
  });

  test('is ready when it has started, and knows the address of an unwrapped service', async () => {
    await expectWorking();
    expect(Object.values(stack.addresses)).toEqual(['plain']);
  });

  test('reports a crash with its log, though the restart policy hides it', async () => {
    await expect(get('/crash')).rejects.toThrow();
    await until(async () => (await stack.events()).crashes.length > 0);
    expect(await stack.events()).toMatchObject({
      crashes: [{ service: 'web', reason: 'exited with code 3' }],
      logs: { web: expect.stringContaining('going down') },
    });
    await stack.prepare({ afterTrouble: false });
    await expectWorking();
  });

  test('does not take a restart on purpose for a crash', async () => {
    await compose('restart', '--no-deps', 'web');
    await until(async () => (await stack.events()).troubles.length === 0);
    expect((await stack.events()).crashes).toEqual([]);
  });

  const SIDECAR = 'heckler-sidecar-web';
  const signalProcess = (signal) => [
    'exec',
    '-T',
    SIDECAR,
    'sh',
    '-c',
    `kill -${signal} $(grep -lx "PPid:.1" /proc/[0-9]*/status | cut -d/ -f3)`,
  ];

  test.each([
    ['a stopped service', ['stop', 'web'], /The service web was stopped/],
    ['a killed bus and sidecar', ['kill', 'heckler-bus', SIDECAR], /The bus exited/],
    ['a removed sidecar', ['rm', '--stop', '--force', SIDECAR], /The sidecar of web exited/],
    ['a paused bus, sidecar and service', ['pause', 'heckler-bus', SIDECAR, 'web'], /was paused/],
    ["a sidecar's killed process", signalProcess('KILL'), /The sidecar of web: .* code 137/],
  ])('reports and brings back %s', async (_what, command, trouble) => {
    await compose(...command);
    await until(async () => (await stack.events()).troubles.some((one) => trouble.test(one)));
    await stack.prepare({ afterTrouble: true });
    await expectWorking();
  });

  test("brings back a sidecar's stalled process", async () => {
    await compose(...signalProcess('STOP'));
    await stack.prepare({ afterTrouble: true });
    await expectWorking();
  });

  test('leaves nothing behind but an external volume, and can be stopped twice', async () => {
    expect(await leftovers(root)).not.toEqual([]);
    await Promise.all([stack.stop(), stack.stop()]);
    expect(await leftovers(root)).toEqual([]);
    expect(await docker(['volume', 'ls', '--quiet'])).toContain(volume);
  });
});
