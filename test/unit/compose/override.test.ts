import { parseDocument, visit } from 'yaml';
import { overrideFor } from '../../../compose/override';
import { layOut } from '../../../compose/project/layout';

const onDefault = (services) =>
  Object.fromEntries(
    Object.entries(services).map(([name, service]) => [
      name,
      { image: 'some', ...(!service.network_mode && { networks: { default: null } }), ...service },
    ]),
  );

/** The override as data, with `!reset` as that word and `!override X` as `{ only: X }`. */
function wrap(services, { model = {}, testService = undefined, ...wrapping } = {}) {
  const whole = {
    name: 'dev',
    services: onDefault(services),
    networks: { default: { name: 'dev_default' } },
    volumes: {},
    active: Object.keys(services),
    ...model,
  };
  const { yaml, variables } = overrideFor({
    model: whole,
    members: layOut(whole, testService),
    ...{
      project: 'p',
      folder: '/stacks/p',
      mounts: { private: [], shared: [] },
      labels: { owner: 'me' },
    },
    ...{ sidecarImage: 'sidecar', imagePrefix: 'built', imageLabels: {} },
    ...wrapping,
  });
  const document = parseDocument(yaml, { logLevel: 'silent' });
  visit(document, {
    Node(_key, node) {
      const { tag } = node;
      if (!tag) return;
      node.tag = undefined;
      return document.createNode(tag === '!reset' ? 'reset' : { only: node });
    },
  });
  return { ...document.toJS(), yaml, variables };
}

describe('a wrapped service', () => {
  const network = {
    hostname: 'www',
    dns: ['10.0.0.2'],
    extra_hosts: ['old=10.0.0.3'],
    expose: ['9000'],
    ports: [{ target: 53, published: '5300', protocol: 'udp' }],
  };

  test('hands its network to its sidecar', () => {
    const { services } = wrap({ web: network });
    expect(services['heckler-sidecar-web']).toMatchObject({ ...network, cap_add: ['NET_ADMIN'] });
    expect(services.web.network_mode).toBe('service:heckler-sidecar-web');
    for (const field of [...Object.keys(network), 'networks']) {
      expect(services.web[field]).toBe('reset');
    }
  });

  test('keeps every name that others know it by, but not its container name', () => {
    const { services } = wrap({
      web: { container_name: 'site', networks: { default: { aliases: ['front'] } } },
      db: {},
    });
    expect(services.web.container_name).toBe('reset');
    const aliases = (name) => services[`heckler-sidecar-${name}`].networks.default.aliases;
    expect(aliases('web')).toEqual(['web', 'site', 'front']);
    expect(aliases('db')).toEqual(['db', 'dev-db-1']);
  });

  test('keeps the sysctls that are not of the network', () => {
    const { services } = wrap({ web: { sysctls: { 'net.a': '1', 'kernel.b': '2' } } });
    expect(services.web.sysctls).toEqual({ only: { 'kernel.b': '2' } });
    expect(services['heckler-sidecar-web'].sysctls).toEqual({ 'net.a': '1' });
  });

  test('is linked to through its sidecar', () => {
    const { services } = wrap({ web: { links: ['db', 'db:sql'] }, db: {} });
    const links = ['heckler-sidecar-db:db', 'heckler-sidecar-db:sql'];
    expect(services['heckler-sidecar-web'].links).toEqual(links);
  });

  test('has free ports on loopback when asked', () => {
    const ports = ['80', '8080'].map((published) => ({ target: 80, published, protocol: 'tcp' }));
    const { services } = wrap({ web: { ports } }, { freePorts: true });
    const free = [{ target: 80, protocol: 'tcp', host_ip: '127.0.0.1' }];
    expect(services['heckler-sidecar-web'].ports).toEqual(free);
  });

  test('is not interpolated a second time', () => {
    const { services } = wrap({ web: { hostname: 'a$b' } });
    expect(services['heckler-sidecar-web'].hostname).toBe('a$$b');
  });

  test('waits for a healthy sidecar when Compose starts the stack alone', () => {
    const { services } = wrap({ web: {} }, { standalone: true });
    expect(services.web.depends_on.only['heckler-sidecar-web'].condition).toBe('service_healthy');
    expect(services['heckler-sidecar-web'].healthcheck.test).toEqual(['CMD', 'heckler-ready']);
  });
});

describe('replicas', () => {
  const api = { deploy: { replicas: 2 }, environment: { KEY: 'hush' }, command: ['--key=psst'] };
  const web = { depends_on: { api: { condition: 'service_healthy' } } };

  test('become pairs that share an alias, and are all waited for', () => {
    const { services } = wrap({ api, web });
    expect(services.api.deploy).toEqual({ replicas: 1 });
    expect(services['api--2']).toMatchObject({
      network_mode: 'service:heckler-sidecar-api--2',
      deploy: { replicas: 1 },
    });
    expect(services['heckler-sidecar-api--2']).toMatchObject({
      environment: { HECKLER_SIDECAR: 'api--2', HECKLER_SERVICE: 'api' },
      networks: { default: { aliases: ['api', 'dev-api-2'] } },
    });
    expect(services.web.depends_on.only['api--2']).toEqual({ condition: 'service_healthy' });
  });

  test('take their secrets from the environment', () => {
    const { services, yaml, variables } = wrap({ api });
    expect(yaml).not.toMatch(/hush|psst/);
    const [, name] = /^\$\{(\w+):-}$/.exec(services['api--2'].environment.KEY);
    expect(variables[name]).toBe('hush');
  });
});

describe('a service with no sidecar', () => {
  test.each([
    { network_mode: 'host' },
    { network_mode: 'none' },
    { runtime: 'runsc' },
    { labels: { 'heckler.wrap': 'false' } },
  ])('is one with %j', (service) => {
    const { services } = wrap({ odd: service });
    expect(Object.keys(services)).toEqual(['odd', 'heckler-bus']);
    expect(services.odd.network_mode).toBeUndefined();
  });

  test('joins the sidecar of the service whose network it shares', () => {
    const { services } = wrap({ web: {}, agent: { network_mode: 'service:web' } });
    expect(services.agent.network_mode).toBe('service:heckler-sidecar-web');
  });

  test("may be the test's, whose dependencies start even from an inactive profile", () => {
    const { services } = wrap(
      { web: {}, browser: {}, e2e: { depends_on: { browser: { condition: 'service_started' } } } },
      { testService: 'e2e', model: { active: ['web'] } },
    );
    const sidecars = Object.keys(services).filter((name) => name.includes('sidecar'));
    expect(sidecars).toEqual(['heckler-sidecar-web', 'heckler-sidecar-browser']);
  });

  test('is made private even when inactive, since a test may start it', () => {
    const tool = { container_name: 'tool', image: 'mine', build: { context: '/tool' } };
    const { services } = wrap({ web: {}, tool }, { model: { active: ['web'] } });
    expect(services.tool).toMatchObject({ container_name: 'reset', image: 'built:tool' });
  });
});

describe("the developer's stack", () => {
  test('shares no named network or volume', () => {
    const model = {
      networks: { default: { name: 'ours' } },
      volumes: { data: { name: 'precious' } },
    };
    const { networks, volumes } = wrap({ web: {} }, { model });
    expect(networks.default).toEqual({ name: 'p_default', labels: { owner: 'me' } });
    expect(volumes.data).toEqual({ name: 'p_data', labels: { owner: 'me' } });
  });

  test('keeps its image tags', () => {
    const build = { context: '/app', tags: ['also'] };
    const { services } = wrap({
      web: { image: 'mine', build },
      twin: { image: undefined, build },
      worker: { image: 'mine' },
      db: { pull_policy: 'always' },
    });
    for (const name of ['web', 'twin', 'worker']) expect(services[name].image).toBe('built:web');
    expect(services.web.build.tags).toBe('reset');
    expect(services.db.pull_policy).toBe('missing');
  });

  test('keeps its traffic on an external network, where private names lead to private peers', () => {
    const networks = { shared: { aliases: ['api'], ipv4_address: '10.0.0.9' } };
    const model = { networks: { shared: { name: 'shared', external: true } } };
    const { services } = wrap({ web: { networks }, db: { networks: { shared: null } } }, { model });
    expect(services['heckler-sidecar-web'].networks).toEqual({ shared: {} });
    expect(services['heckler-sidecar-web'].external_links).toContain('p-sidecar-db:db');
  });

  test('sees the same private copy as the others do, which a printed override makes by itself', () => {
    const mount = { type: 'bind', source: '/own/data', target: '/data' };
    const mounts = { private: [{ name: 'copy', source: '/own/data', kind: 'folder' }], shared: [] };
    const { services } = wrap(
      { db: { volumes: [mount] }, backup: { volumes: [mount] } },
      { mounts, standalone: true },
    );
    for (const { volumes, depends_on } of [services.db, services.backup]) {
      expect(volumes.only).toMatchObject([{ type: 'volume', source: 'copy', target: '/data' }]);
      expect(depends_on.only.copy.condition).toBe('service_completed_successfully');
    }
    expect(services.copy.volumes[0]).toMatchObject({ source: '/own/data', read_only: true });
  });
});

describe('the bus', () => {
  test("joins the app's networks, is published on loopback, and has no password in the file", () => {
    const { services } = wrap({ web: {} });
    expect(services['heckler-bus']).toMatchObject({
      networks: ['default'],
      ports: [{ host_ip: '127.0.0.1' }],
      command: expect.arrayContaining(['${HECKLER_BUS_PASSWORD:-}']),
    });
  });

  test('gets a network of its own only when all others are internal', () => {
    const model = { networks: { default: { name: 'dev_default', internal: true } } };
    const { services } = wrap({ web: {} }, { model });
    expect(services['heckler-bus'].networks).toEqual(['default', 'heckler-bus']);
    expect(Object.keys(services['heckler-sidecar-web'].networks)).toEqual(['default']);
  });
});
