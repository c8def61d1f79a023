import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import {
  composeFixture,
  docker,
  freePort,
  leftovers,
  runArguments,
  runJson,
  uniqueName,
} from '../support/compose';
import { cli, repository, startHeckler, until } from '../support/heckler';
import { describeWith } from '../support/requires';

const ONE_FAULT = ['--faults', 'error', '--operation', 'SAVE'];

describeWith(['docker'], "beside the developer's running stack", () => {
  const root = composeFixture('ledger');
  const env = { NAME: uniqueName('ledger') };
  const compose = (...args) => docker(['compose', '-p', env.NAME, ...args], { cwd: root, env });
  const run = (flags, ...command) => runJson(root, [...ONE_FAULT, ...flags], command, env);
  const counts = async (method) =>
    (await fetch(`http://127.0.0.1:${env.APP_PORT}`, { method })).json();
  const verdicts = ({ error, executions }) => error ?? executions.map(({ verdict }) => verdict);

  async function state() {
    const ids = (await compose('ps', '--all', '--quiet')).split('\n');
    return {
      containers: await docker([
        'inspect',
        '-f',
        '{{.Id}} {{.State.StartedAt}} {{.State.Status}}',
        ...ids.sort(),
      ]),
      counts: await counts('GET'),
      dump: await compose('exec', '-T', 'db', 'md5sum', '/data/dump.rdb'),
    };
  }
  let before;

  beforeAll(async () => {
    env.APP_PORT = await freePort();
    for (const folder of ['db', 'uploads'])
      mkdirSync(join(root, 'data', folder), { recursive: true });
    writeFileSync(join(root, 'data', 'app.sqlite'), '');
    await compose('up', '--detach');
    await until(async () => (await compose('logs', 'app')).includes('listening'));
    expect(await counts('POST')).toEqual({ db: 1, journal: 1, file: 1, migrations: 1 });
    before = await state();
  });
  afterEach(async () => expect(await state()).toEqual(before));
  afterAll(() => compose('down', '--volumes', '--timeout', '0'));

  test('a taken port is named, with the flag that frees it', async () => {
    expect(await run([], 'node', 'check.js')).toMatchObject({
      code: 2,
      error: {
        code: 'port-taken',
        message: expect.stringContaining(env.APP_PORT),
        next: expect.stringContaining('--free-ports'),
      },
    });
    expect(await leftovers(root)).toEqual([]);
  });

  /** Starts a run, and returns once its test has written to the private stack. */
  async function startRun() {
    const script = 'node check.js && touch written && while [ -e written ]; do sleep 0.1; done';
    const started = startHeckler(root, runArguments(['--free-ports'], ['sh', '-c', script]), {
      env,
    });
    await until(() => existsSync(join(root, 'written')) || started.child.exitCode !== null);
    expect(started.child.exitCode).toBeNull();
    return started;
  }

  test('Ctrl-C removes the private stack', async () => {
    const { child, done } = await startRun();
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    rmSync(join(root, 'written'));
    expect(await leftovers(root)).toEqual([]);
  });

  test('the run after a kill -9 removes what was left, and can start afresh each time', async () => {
    const { child, done } = await startRun();
    expect(await leftovers(root)).not.toEqual([]);
    child.kill('SIGKILL');
    rmSync(join(root, 'written'));
    await done;
    expect(await state()).toEqual(before);

    // Bind mounts start as copies of the developer's, and volumes start empty.
    const expected = ['db=2', 'file=2', 'journal=1', 'migrations=2'];
    const result = await run(['--free-ports', '--fresh-stack'], 'node', 'check.js', ...expected);
    expect(verdicts(result)).toEqual(['healthy', 'failed']);
    expect(result.notices.join('\n')).not.toMatch(/can write to/);
    expect(await leftovers(root)).toEqual([]);
    expect(readdirSync(join(root, '.heckler', 'stacks'))).toEqual([]);
  }, 240_000);

  test('a test runs as a service, and a recreated database is migrated again', async () => {
    const flags = ['--free-ports', '--test-service', 'tests', '--recreate', 'db'];
    const result = await run(flags, 'node', 'check.js', 'db=2', 'migrations=2');
    expect(verdicts(result)).toEqual(['healthy', 'failed']);
    expect(await leftovers(root)).toEqual([]);
  }, 240_000);

  test('Heckler runs in a container, where the declared ports are on its own loopback', async () => {
    const socket = await docker(['context', 'inspect', '-f', '{{.Endpoints.docker.Host}}']);
    const plugins = JSON.parse(await docker(['info', '-f', '{{json .ClientInfo.Plugins}}']));
    const client = process.env.PATH.split(':')
      .map((folder) => join(folder, 'docker'))
      .find(existsSync);
    const folders = [repository, realpathSync(join(repository, 'node_modules'))];
    const mounts = [
      `${socket.replace('unix://', '')}:/var/run/docker.sock`,
      `${client}:/usr/local/bin/docker:ro`,
      `${plugins.find(({ Name }) => Name === 'compose').Path}:/usr/local/lib/docker/cli-plugins/docker-compose:ro`,
      ...folders.map((folder) => `${folder}:${folder}:ro`),
      `${dirname(root)}:${dirname(root)}`,
    ];
    const reset = `node -e "fetch('http://127.0.0.1:${env.APP_PORT}').then((r) => process.exit(r.status - 200))"`;
    const args = runArguments([...ONE_FAULT, '--test-service', 'tests', '--reset', reset], []);
    const script = `node "$@" >result.json; chown -R ${process.getuid()} .`;
    await docker(
      [
        ...['run', '--rm', '--init', '-w', root, '-e', 'NAME', '-e', 'APP_PORT'],
        ...mounts.flatMap((mount) => ['-v', mount]),
        ...['node:24-slim', 'sh', '-c', script, 'sh', cli, ...args],
      ],
      { env },
    );
    const result = JSON.parse(readFileSync(join(root, 'result.json'), 'utf8'));
    expect(verdicts(result)).toEqual(['healthy', 'failed']);
    expect(await leftovers(root)).toEqual([]);
  }, 240_000);
});
