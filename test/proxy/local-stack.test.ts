import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { startLocalStack } from '../../local';
import { copyProject, repository, until } from '../support/heckler';
import { describeWith } from '../support/requires';
import { PROC, processesIn } from '../support/strays';

const echo = { command: [process.execPath, 'echo.js'], port: 80 };
const stacks = [];
afterEach(() => Promise.all(stacks.splice(0).map((stack) => stack.stop())));

async function start(services, options = {}) {
  const stack = await startLocalStack({
    root: join(repository, 'test/fixtures/local'),
    services,
    recreate: [],
    freshStack: false,
    freePorts: false,
    startTimeoutMs: 60_000,
    blockOutside: false,
    signal: new AbortController().signal,
    progress: () => {},
    ...options,
  });
  stacks.push(stack);
  return stack;
}

const ask = async (stack, service, path = '/') =>
  (await fetch(stack.env[`HECKLER_URL_${service}`] + path)).json();

test.each(['http://${back}', 'http://${back:80}', 'http://${back.host}:${back.port}'])(
  'a service reaches another at %s',
  async (NEXT) => {
    const stack = await start({ front: { ...echo, env: { NEXT } }, back: echo });
    expect((await ask(stack, 'FRONT')).next).toEqual(await ask(stack, 'BACK_80'));
  },
);

test('a crash is reported with its log, and the service is back for the next execution', async () => {
  const stack = await start({ app: echo });
  await stack.prepare({ afterTrouble: false });
  await expect(ask(stack, 'APP', '/crash')).rejects.toThrow();
  await until(async () => (await stack.events()).crashes.length);
  expect(await stack.events()).toEqual({
    crashes: [{ service: 'app', reason: 'exited with code 7', killed: false }],
    troubles: [],
    logs: { app: 'serving /crash' },
  });

  await stack.prepare({ afterTrouble: false });
  expect(await stack.events()).toEqual({ crashes: [], troubles: [], logs: {} });
  expect(await ask(stack, 'APP')).toHaveProperty('pid');
});

test.each([
  [{ recreate: ['a'] }, [true, false]],
  [{ freshStack: true }, [true, true]],
])('%j restarts what it names between executions', async (options, restarted) => {
  const stack = await start({ a: echo, b: echo }, options);
  const execute = async () => {
    await stack.prepare({ afterTrouble: false });
    return [(await ask(stack, 'A')).pid, (await ask(stack, 'B')).pid];
  };
  const first = await execute();
  expect((await execute()).map((pid, index) => pid !== first[index])).toEqual(restarted);
});

test('runs that choose their ports at the same time never choose the same', async () => {
  // Each copy of the module stands for another run. By chance alone, some twenty would meet.
  const runs = [1, 2].map(() => {
    jest.resetModules();
    return jest.requireActual('../../local/ports');
  });
  const over = new AbortController();
  const released = once(over.signal, 'abort');
  const ports = await Promise.all(
    runs.flatMap(({ freePort }) => Array.from({ length: 350 }, () => freePort(released))),
  );
  over.abort();
  expect(new Set(ports).size).toBe(ports.length);
});

test('a suspended service is resumed after trouble', async () => {
  const stack = await start({ app: echo });
  const before = await ask(stack, 'APP');
  process.kill(before.pid, 'SIGSTOP');
  await stack.prepare({ afterTrouble: true });
  expect(await ask(stack, 'APP')).toEqual(before);
});

describeWith([PROC], 'stopping', () => {
  test('ends each service and whatever it started', async () => {
    const root = copyProject('test/fixtures/local');
    const stack = await start({ app: echo }, { root });
    expect(processesIn(root)).toHaveLength(2);
    await stack.stop();
    await until(() => processesIn(root).length === 0);
    await expect(ask(stack, 'APP')).rejects.toThrow();
  });
});

test('a taken port is named, unless ports may move', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const services = { app: { ...echo, publish: squatter.address().port } };
  await expect(start(services)).rejects.toMatchObject({
    code: 'port-taken',
    message: expect.stringContaining(String(services.app.publish)),
  });
  expect((await start(services, { freePorts: true })).portsMoved).toBe(true);
  squatter.close();
});

test.each([
  ['exits', { command: 'echo no config; exit 3' }, { code: 'service-exited', detail: 'no config' }],
  ['is not installed', { command: ['no-such-program'] }, { code: 'service-exited' }],
  ['names no service', { env: { NEXT: '${paay}' } }, { code: 'unknown-service' }],
  ['names no port', { env: { NEXT: '${app:81}' } }, { code: 'unknown-port' }],
  ['waits for itself', { dependsOn: ['app'] }, { code: 'dependency-cycle' }],
  ['has no folder', { cwd: 'nowhere' }, { code: 'missing-folder' }],
])('starting fails clearly when a service %s', async (_, definition, error) => {
  await expect(start({ app: { ...echo, ...definition } })).rejects.toMatchObject(error);
});

test('a service that never listens runs into the start timeout', async () => {
  const starting = start({ app: { command: 'sleep 600', port: 80 } }, { startTimeoutMs: 100 });
  await expect(starting).rejects.toMatchObject({ code: 'service-not-ready' });
});

test('aborting ends the wait for a service', async () => {
  const signal = AbortSignal.timeout(100);
  const starting = start({ app: { command: 'sleep 600', port: 80 } }, { signal });
  await expect(starting).rejects.toMatchObject({ name: 'TimeoutError' });
});
