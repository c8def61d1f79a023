import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  callsOf,
  composeFixture,
  docker,
  freePort,
  leftovers,
  runJson,
  uniqueName,
} from '../support/compose';
import { heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

const FILES = ['-f', 'compose.yaml', '-f', 'compose.ci.yaml', '--profile', 'batch'];

describeWith(['docker'], 'an app that uses most of Compose', () => {
  const root = composeFixture('features');
  const env = { IMAGE: uniqueName('features'), SUBNET: `10.213.${randomInt(256)}` };
  const own = {
    COMPOSE_FILE: 'compose.yaml:compose.ci.yaml',
    COMPOSE_PROFILES: 'batch',
    COMPOSE_PROJECT_NAME: env.IMAGE,
  };
  const compose = (...args) => docker(['compose', ...args], { cwd: root, env: { ...env, ...own } });
  const imageId = () => docker(['image', 'inspect', '--format', '{{.Id}}', env.IMAGE]);

  beforeAll(async () => {
    Object.assign(env, { EDGE_PORT: await freePort(), API_PORT: await freePort() });
    await compose('build');
  });
  afterAll(async () => {
    await compose('down', '--timeout', '0');
    await docker(['image', 'rm', env.IMAGE]);
  });

  test('passes its test unwrapped', async () => {
    await compose('up', '--detach');
    const options = { cwd: root, env: { ...process.env, ...env, ...own } };
    await expect(promisify(execFile)('node', ['check.js'], options)).resolves.toBeDefined();
  });

  test('cannot have its static addresses twice, and is told so', async () => {
    const { code, error } = await runJson(root, FILES, ['node', 'check.js'], env);
    expect({ code, error }).toMatchObject({
      code: 2,
      error: { code: 'subnet-taken', message: expect.stringContaining(`${env.SUBNET}.0/24`) },
    });
    expect(await leftovers(root)).toEqual([]);
  });

  test('passes the same test wrapped, with faults on a connection pooled at start-up', async () => {
    await compose('down', '--timeout', '0');
    const before = await imageId();
    const noSecrets = '! grep -r -e planted- -e "$HECKLER_BUS_PASSWORD" .heckler/stacks';
    const flags = [...FILES, '--faults', 'error', '--operation', 'INCRBY*'];
    const run = await runJson(root, flags, ['sh', '-c', `${noSecrets} && node check.js`], env);

    expect(run.error).toBeUndefined();
    const [healthy, ...faulted] = run.executions;
    expect(callsOf(healthy)).toEqual([
      'edge → api GET /order',
      'api → stock GET /stock',
      expect.stringMatching(/^stock → cache INCRBY/),
    ]);
    expect(faulted).toMatchObject([{ verdict: 'failed', faults: [{ to: 'cache', fired: true }] }]);
    expect(JSON.stringify([run.notIntercepted, run.notices])).toMatch(/batch.*network_mode: none/);
    expect(await imageId()).toBe(before);
    expect(await leftovers(root)).toEqual([]);
    expect(readdirSync(join(root, '.heckler', 'stacks'))).toEqual([]);
    expect(readFileSync(join(root, '.heckler', '.gitignore'), 'utf8')).toContain('*');
  }, 240_000);

  test('gets an override that Compose accepts, with no engine and no secret', async () => {
    const noEngine = { ...env, DOCKER_HOST: `unix://${join(root, 'none.sock')}` };
    const { code, stdout } = await heckler(root, ['wrap', ...FILES], { env: noEngine });
    expect(code).toBe(0);
    expect(stdout).not.toContain('planted-');
    writeFileSync(join(root, 'wrapped.yaml'), stdout);
    const services = await compose(...FILES, '-f', 'wrapped.yaml', 'config', '--services');
    expect(services.split('\n')).toEqual(
      expect.arrayContaining(['heckler-sidecar-api', 'stock--2']),
    );
  });
});
