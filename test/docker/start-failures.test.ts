import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { leftovers, projectOf, runArguments, runJson, uniqueName } from '../support/compose';
import { heckler, startHeckler, until } from '../support/heckler';
import { describeWith } from '../support/requires';

const stackOf = (services, rest = {}) =>
  projectOf({ 'compose.yaml': JSON.stringify({ services, ...rest }) });
const shell = (script, rest = {}) => ({
  image: 'debian:bookworm-slim',
  command: ['sh', '-c', script],
  ...rest,
});
const idle = shell('sleep 600');

/** The environment in which `docker` runs these shell lines first, and then the real program. */
function precededBy(lines) {
  const real = execFileSync('sh', ['-c', 'command -v docker'], { encoding: 'utf8' }).trim();
  const folder = projectOf({ docker: `#!/bin/sh\n${lines}\nexec '${real}' "$@"\n` });
  chmodSync(join(folder, 'docker'), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

async function failure(root, flags = [], env = {}) {
  const { code, status, error, stderr } = await runJson(root, flags, ['true'], env);
  expect({ code, status }).toEqual({ code: 2, status: 'error' });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(await leftovers(root)).toEqual([]);
  return error;
}

describeWith(['docker', 'ps'], 'a stack that cannot start', () => {
  test('for want of an engine', async () => {
    const root = stackOf({ idle });
    const env = { DOCKER_HOST: `unix://${join(root, 'none.sock')}` };
    expect(await failure(root, [], env)).toMatchObject({ code: 'no-engine' });
    const doctor = await heckler(root, ['doctor'], { env });
    expect(doctor.stdout).toMatch(/No Docker engine answers\.\n +│ connect ENOENT/);
    expect(doctor.code).not.toBe(0);
  });

  test('with a Compose that says it is old', async () => {
    const env = precededBy('[ "$2" != version ] || exec echo 2.9.0');
    expect(await failure(stackOf({ idle }), [], env)).toMatchObject({
      code: 'compose-too-old',
      message: expect.stringContaining('2.9.0'),
    });
  });

  test('with no file', async () => {
    expect(await failure(projectOf({ README: '' }))).toMatchObject({ code: 'no-compose-file' });
  });

  test('with an invalid file', async () => {
    expect(await failure(stackOf({ web: { imagine: 'this' } }))).toMatchObject({
      code: 'invalid-compose-file',
      detail: expect.stringContaining('imagine'),
    });
  });

  test('with an external volume and no consent', async () => {
    const root = stackOf(
      { db: { ...idle, volumes: ['theirs:/data'] } },
      { volumes: { theirs: { external: true } } },
    );
    expect(await failure(root)).toMatchObject({
      code: 'external-volume',
      next: expect.stringContaining('--allow-external-volumes'),
    });
  });

  test('with a service that never gets healthy', async () => {
    const healthcheck = { test: 'echo still locked; false', interval: '1s', retries: 1 };
    const root = stackOf({ db: shell('echo waiting for the lock; sleep 600', { healthcheck }) });
    expect(await failure(root)).toMatchObject({
      code: 'never-healthy',
      message: expect.stringContaining('db'),
      detail: expect.stringMatching(/waiting for the lock\n.*still locked/),
    });
  });

  test('with a migration that fails', async () => {
    const root = stackOf({
      migrate: shell('echo no such table >&2; exit 7'),
      web: { ...idle, depends_on: { migrate: { condition: 'service_completed_successfully' } } },
    });
    expect(await failure(root)).toMatchObject({
      code: 'service-exited',
      message: expect.stringMatching(/migrate exited with code 7/),
      detail: 'no such table',
    });
  });

  test('when sidecars do not get NET_ADMIN', async () => {
    const env = precededBy(
      'sed -i.old s/NET_ADMIN/CHOWN/ .heckler/stacks/*/override.yaml 2>/dev/null',
    );
    expect(await failure(stackOf({ idle }), [], env)).toMatchObject({ code: 'no-net-admin' });
  });

  /** Starts a run, and returns once Compose waits for a service that will not get healthy. */
  async function startStuck() {
    const waiter = uniqueName('waiter');
    const root = stackOf({
      slow: { ...idle, healthcheck: { test: 'false', interval: '10m' } },
      [waiter]: { ...idle, depends_on: { slow: { condition: 'service_healthy' } } },
    });
    const waiting = () =>
      execFileSync('ps', ['-eww', '-o', 'args'], { encoding: 'utf8' }).includes(` slow ${waiter}`);
    const started = startHeckler(root, runArguments([], ['true']));
    await until(waiting, 'Compose to wait');
    return { root, waiting, ...started };
  }

  test('is removed on Ctrl-C', async () => {
    const { root, waiting, child, done } = await startStuck();
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    expect(waiting()).toBe(false);
    expect(await leftovers(root)).toEqual([]);
  });

  test('leaves no process after a kill -9, and `heckler down` removes the rest', async () => {
    const { root, waiting, child, done } = await startStuck();
    child.kill('SIGKILL');
    await done;
    await until(() => !waiting(), 'Compose to end');
    await heckler(root, ['down']);
    expect(await leftovers(root)).toEqual([]);
  });
});
