import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { RedisBus } from '../../bus/redis';
import { ensureSidecarImage, sidecarImageTag } from '../../compose/image';
import { OutsideDesk } from '../../controller/runtime/outside/outside-desk';
import { OutsideLog } from '../../controller/runtime/outside/outside-log';
import { LISTENER_PORT } from '../../proxy/capture/rules';
import { arming } from '../support/arming';
import { docker as runDocker, uniqueName } from '../support/compose';
import { repository, until } from '../support/heckler';
import { describeWith } from '../support/requires';

const network = uniqueName('heckler-capture');
const subnet6 = `fd${randomBytes(5)
  .toString('hex')
  .replace(/(..)(....)/, '$1:$2:')}::/64`;
const service = readFileSync(join(repository, 'test/fixtures/capture/service.js'), 'utf8');
const password = 'secret';

const docker = (...args) => runDocker(args);
const container = (name) => `${network}-${name}`;
const inspect = async (name) => JSON.parse(await docker('inspect', container(name)))[0];
const logs = (name) => docker('logs', container(name));
const inside = (name, script) => docker('exec', container(name), 'sh', '-c', script);
const succeeds = (work) =>
  work.then(
    () => true,
    () => false,
  );
const ready = (name) => until(() => succeeds(inside(name, 'heckler-ready')), `${name} to be ready`);
const run = (name, ...args) =>
  docker('run', '-d', '--name', container(name), '--label', network, ...args);
const joining = (name, port) => [
  '--network',
  network,
  '--network-alias',
  name,
  '-p',
  `127.0.0.1::${port}`,
];

/** The sidecar's Node process, which is the child of the container's first process. */
const PROCESS = '$(grep -l "^PPid:.1$" /proc/[0-9]*/status | cut -d/ -f3)';

const places = {};
async function locate(name) {
  const { Ports, Networks } = (await inspect(name)).NetworkSettings;
  const { IPAddress: ipv4, GlobalIPv6Address: ipv6 } = Networks[network];
  places[name] = { port: Number(Object.values(Ports).find(Boolean)[0].HostPort), ipv4, ipv6 };
}

function runSidecar(name, ...options) {
  const env = { SIDECAR: name, SERVICE: name, BUS: 'bus:6379', BUS_PASSWORD: password };
  const variables = Object.entries(env).flatMap(([key, value]) => [
    '-e',
    `HECKLER_${key}=${value}`,
  ]);
  return run(name, ...joining(name, 8080), ...variables, ...options, sidecarImageTag());
}

async function startService(name, sidecarOptions) {
  const app = ['node:24-slim', 'node', '-e', service];
  if (sidecarOptions) {
    await runSidecar(name, '--cap-add', 'NET_ADMIN', ...sidecarOptions);
    await ready(name);
    await run(`${name}-app`, '--network', `container:${container(name)}`, ...app);
  } else {
    await run(name, ...joining(name, 8080), ...app);
  }
  await locate(name);
  await until(() => succeeds(ask(name, '/caller')), `${name} to listen`);
}

async function ask(name, path, query = {}, headers = {}) {
  const url = `http://127.0.0.1:${places[name].port}${path}?${new URLSearchParams(query)}`;
  const [reply] = await once(get(url, { agent: false, headers }), 'response');
  return JSON.parse(await text(reply));
}

describeWith(['docker'], 'capture in a container', () => {
  const greeted = { connected: true, heard: '\x02hello \x01ping' };
  const refused = { connected: false, error: 'ECONNREFUSED' };
  const notices = [];
  let bus;

  /** Repeats an order until that sidecar answers it. */
  function order(sidecar, message) {
    const round = randomBytes(4).toString('hex');
    const answer = () =>
      notices.find((notice) => notice.round === round && notice.sidecar === sidecar);
    return until(() => answer() ?? bus.publish('orders', { ...message, round }), message.type);
  }

  /** Starts an execution in which only `front` and `back` are of the stack. */
  async function arm(overrides = {}) {
    const addresses = Object.fromEntries(
      ['front', 'back'].flatMap((name) => [
        [places[name].ipv4, name],
        [places[name].ipv6, name],
      ]),
    );
    const armed = arming(uniqueName('execution'), { addresses, ...overrides });
    for (const sidecar of ['front', 'back']) await order(sidecar, { type: 'arm', arming: armed });
    return armed.execution;
  }

  /** The calls that the sidecars record while `front` fetches from `host`. */
  async function callsOfFetching(host) {
    const execution = await arm();
    await ask('front', '/fetch', { host }, { 'heckler-execution': execution });
    await order('front', { type: 'disarm' });
    return notices
      .filter((notice) => notice.type === 'calls' && notice.execution === execution)
      .flatMap(({ calls }) =>
        calls.map(({ from, to, operation }) => `${from} > ${to} ${operation}`),
      )
      .sort();
  }

  beforeAll(async () => {
    const build = () => ensureSidecarImage(() => {}, new AbortController().signal);
    expect(await Promise.all([build(), build()])).toEqual([sidecarImageTag(), sidecarImageTag()]);
    await docker('network', 'create', '--ipv6', '--subnet', subnet6, network);
    // An empty file in place of iptables' extension fails as a missing kernel module does.
    const machine = (await docker('run', '--rm', 'node:24-slim', 'uname', '-m')).trim();
    const noQueue = `/dev/null:/usr/lib/${machine}-linux-gnu/xtables/libxt_NFQUEUE.so`;
    await Promise.all([
      startService('front', []),
      startService('back', ['--read-only', '--cap-drop', 'ALL']),
      startService('degraded', ['-v', noQueue]),
      startService('cramped', ['--sysctl', 'net.ipv4.ip_local_port_range=40000 40127']),
      startService('plain'),
    ]);
    // Last, since the sidecars must not need it to become ready.
    await run('bus', ...joining('bus', 6379), 'redis:7', 'redis-server', '--requirepass', password);
    await locate('bus');
    bus = new RedisBus({ host: '127.0.0.1', port: places.bus.port, password });
    const desk = new OutsideDesk(new OutsideLog(), { config: { allowOutside: ['plain'] } });
    await desk.attend(bus, async () => false);
    await bus.subscribe('notices', (notice) => {
      notices.push(notice);
      if (notice.type === 'waiting')
        bus.publish('orders', { type: 'admit', ticket: notice.ticket });
    });
  }, 600_000);

  afterAll(async () => {
    await bus?.close();
    const started = await docker('ps', '-aq', '--filter', `label=${network}`);
    if (started) await docker('rm', '-fv', ...started.split('\n'));
    await docker('network', 'rm', network);
  });

  test('an idle sidecar is on the bus, has nothing to warn of, and needs under 80 MiB', async () => {
    const { addresses } = await order('back', { type: 'poll' });
    expect(addresses).toEqual([places.back.ipv4, places.back.ipv6]);
    expect(await logs('back')).toBe('');
    const kibibytes = parseInt(
      await inside('back', `grep VmRSS /proc/${PROCESS}/status | tr -dc 0-9`),
    );
    expect(kibibytes).toBeLessThan(80 * 1024);
  });

  describe.each(['ipv4', 'ipv6'])('over %s', (family) => {
    const inUrl = (name) => (family === 'ipv6' ? `[${places[name].ipv6}]` : places[name].ipv4);

    test('records the entry request and the call that it causes', async () => {
      expect(await callsOfFetching(inUrl('back'))).toEqual([
        'front > back GET /caller',
        'test > front GET /fetch',
      ]);
    });

    test('the callee sees the address of its caller', async () => {
      for (const caller of ['front', 'plain']) {
        const seen = await ask(caller, '/fetch', { host: inUrl('back') });
        expect(seen).toEqual({ caller: places[caller][family] });
      }
    });

    test.each([
      ['front', 'plain'],
      ['plain', 'back'],
      ['front', 'back'],
    ])('from %s to %s, an open port talks and a closed one refuses', async (from, to) => {
      const host = places[to][family];
      expect(await ask(from, '/talk', { host, port: 7000 })).toEqual(greeted);
      expect(await ask(from, '/talk', { host, port: 7001 })).toEqual(refused);
      expect(await ask(from, '/talk', { host, port: LISTENER_PORT })).toEqual(refused);
    });
  });

  test('names resolve, and many connections at once each reach their destination', async () => {
    const ports = Array.from({ length: 100 }, (_, index) => 7000 + (index % 2));
    const answers = await Promise.all(
      ports.map((port) => ask('front', '/talk', { host: 'back', port })),
    );
    expect(answers).toEqual(ports.map((port) => (port === 7000 ? greeted : refused)));
  });

  test('a source port that comes round again after a reset is relayed once', async () => {
    const [host, execution] = [places.plain.ipv4, uniqueName('execution')];
    const armed = arming(execution, { addresses: { [host]: 'plain' } });
    await order('cramped', { type: 'arm', arming: armed });
    const paths = Array.from({ length: 60 }, (_, index) => (index % 2 ? '/caller' : '/cut'));
    for (const path of paths) {
      await ask('cramped', '/fetch', { host, path }, { 'heckler-execution': execution });
    }
    await order('cramped', { type: 'disarm' });
    const recorded = notices
      .filter((notice) => notice.type === 'calls' && notice.execution === execution)
      .flatMap(({ calls }) => calls.filter(({ to }) => to === 'plain'));
    expect(recorded.map(({ operation }) => operation)).toEqual(paths.map((path) => `GET ${path}`));
  });

  test('blocking the outside refuses a host that is not of the stack', async () => {
    await arm({ blockOutside: true });
    expect(await ask('front', '/talk', { host: 'plain', port: 7000 })).toEqual(refused);
    expect(await ask('front', '/talk', { host: 'back', port: 7000 })).toEqual(greeted);
    await arm();
    expect(await ask('front', '/talk', { host: 'plain', port: 7000 })).toEqual(greeted);
  });

  test('the service carries on when the process of its sidecar is killed', async () => {
    const rules = () => inside('front', 'iptables-save | grep HECKLER | grep -v -e SNAT -e ^:');
    const before = await rules();
    await inside('front', `kill -9 ${PROCESS}`);
    await until(async () => (await logs('front')).startsWith('heckler-restart:'));
    expect(await ask('plain', '/talk', { host: 'front', port: 7000 })).toEqual(greeted);
    await ready('front');
    expect(await callsOfFetching('back')).toContain('front > back GET /caller');
    expect(await rules()).toBe(before);
  });

  test('without NFQUEUE it warns, still relays, and still refuses on the way in', async () => {
    expect(await logs('degraded')).toMatch(/^heckler-warning: .*wait-for scripts.*NFQUEUE/);
    expect(await ask('degraded', '/talk', { host: 'back', port: 7000 })).toEqual(greeted);
    expect(await ask('plain', '/talk', { host: places.degraded.ipv4, port: 7001 })).toEqual(
      refused,
    );
    const outwards = await ask('degraded', '/talk', { host: places.plain.ipv4, port: 7001 });
    expect(outwards.error).toMatch(/ECONNRESET|EPIPE/);
  });

  test('without NET_ADMIN it says so once and exits', async () => {
    await runSidecar('powerless');
    expect(await docker('wait', container('powerless'))).toBe('78');
    expect(await logs('powerless')).toMatch(/^heckler-error: [^\n]*NET_ADMIN[^\n]*$/);
  });

  test('it exits on SIGTERM without having to be killed', async () => {
    await docker('stop', '-t', '60', container('degraded'));
    expect((await inspect('degraded')).State.ExitCode).toBe(0);
  });
});
