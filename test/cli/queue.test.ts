import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../support/compose';
import { heckler, scratch, startHeckler, until } from '../support/heckler';
import { gate, holdAt, booth, ONE_PLAN, VERDICTS, verdictsOf } from '../support/booth';
import { describeWith } from '../support/requires';
import { PROC, processesIn } from '../support/strays';

const PASSWORD = 'open-sesame-4711';
/** Long enough for a stack to start on a busy machine. */
const SOON = ['--start-timeout', '15s'];

describeWith(['curl', 'openssl', 'redis-server', PROC], 'the queue', () => {
  const folder = scratch();
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const trust = { NODE_EXTRA_CA_CERTS: certificate };
  const children = [];

  beforeAll(() => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=queue -addext subjectAltName=IP:127.0.0.1`;
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], {
      stdio: 'ignore',
    });
  });
  afterAll(() => children.forEach((child) => child.kill('SIGKILL')));

  async function startRedis(port) {
    port ??= await freePort();
    const child = spawn('redis-server', [
      ...['--bind', '127.0.0.1', '--port', '0', '--tls-port', port, '--tls-auth-clients', 'no'],
      ...['--tls-cert-file', certificate, '--tls-key-file', key],
      ...['--requirepass', PASSWORD, '--save', '', '--dir', folder],
    ]);
    children.push(child);
    let log = '';
    child.stdout.on('data', (text) => (log += text));
    await until(() => log.includes('Ready to accept'));
    const kill = () => (child.kill('SIGKILL'), once(child, 'exit'));
    return { port, kill, url: `rediss://:${PASSWORD}@127.0.0.1:${port}` };
  }

  function start(root, args, env) {
    const started = startHeckler(root, args, { env: { ...trust, ...env } });
    children.push(started.child);
    return { ...started, root };
  }

  /** In a checkout of its own. It runs the healthy test twice at first, and once after each plan. */
  async function startWorker({ port }, { env = {}, root = booth(), args = [] } = {}) {
    const url = `rediss://127.0.0.1:${port}`;
    const worker = start(root, ['worker', '--json', '--once', '--queue', url, ...args], {
      HECKLER_QUEUE_PASSWORD: PASSWORD,
      ...env,
    });
    await until(() => worker.output.stderr.includes('Waiting for executions'));
    return worker;
  }

  const startRun = ({ url }, args = [], env = {}) =>
    start(booth(), ['run', '--json', '--queue', url, ...args], env);

  /** Sends a signal to one of two workers while its fault is armed. */
  async function runWithVictim(signal) {
    const redis = await startRedis();
    const held = await holdAt(3);
    const [victim, survivor] = await Promise.all([
      startWorker(redis, held),
      startWorker(redis, await gate({ before: () => held.reached })),
    ]);
    const run = startRun(redis);
    await held.reached;
    victim.child.kill(signal);
    const result = await run.done;
    expect(verdictsOf(result.json)).toEqual(VERDICTS);
    expect(result.code).toBe(1);
    // The failure is run twice, to confirm it.
    expect(await survivor.done).toMatchObject({ code: 0, json: { executions: 7 } });
    return { held, victim, run, result };
  }

  test.concurrent('gives the same verdicts when one of two workers is killed', async () => {
    const { victim, run, result } = await runWithVictim('SIGKILL');
    expect(processesIn(victim.root)).toEqual([]);
    expect(result.stdout + result.stderr).not.toContain(PASSWORD);
    expect(spawnSync('grep', ['-r', PASSWORD, run.root]).status).toBe(1);
  });

  test.concurrent('gives the same verdicts when one of two workers stalls', async () => {
    const { held, victim } = await runWithVictim('SIGSTOP');
    victim.child.kill('SIGCONT');
    held.open();
    expect((await victim.done).code).toBe(0);
  });

  test.concurrent('is refused by a worker on another revision', async () => {
    const [redis, counted, root] = [await startRedis(), await gate(), booth()];
    appendFileSync(join(root, 'shop.js'), '// changed\n');
    const worker = await startWorker(redis, { env: counted.env, root });
    const { code, json } = await startRun(redis, SOON).done;
    expect([code, json.error.code]).toEqual([2, 'no-workers']);
    expect(json.error.message).toContain('Workers on other revisions refuse');
    expect(worker.output.stderr).toContain('refusing a run on revision');
    expect(counted.runs).toBe(0);
    worker.child.kill('SIGINT');
    expect((await worker.done).code).toBe(130);
    expect(processesIn(root)).toEqual([]);
  });

  test('loses nothing when its Redis restarts empty in mid-run', async () => {
    const [redis, held] = [await startRedis(), await holdAt(5)];
    const worker = await startWorker(redis, held);
    const run = startRun(redis);
    await held.reached;
    // So that the worker is back first, and finds a roll without the controller.
    run.child.kill('SIGSTOP');
    await redis.kill();
    await startRedis(redis.port);
    held.open();
    await until(() => worker.output.stderr.match(/^Ran /gm)?.length > 1);
    run.child.kill('SIGCONT');
    expect(verdictsOf((await run.done).json)).toEqual(VERDICTS);
    expect((await worker.done).code).toBe(0);
  });

  test.concurrent('stops when its Redis is gone, and the run goes on without it', async () => {
    const [redis, held] = [await startRedis(), await holdAt(7)];
    const worker = await startWorker(redis, held);
    const run = startRun(redis, SOON);
    await held.reached;
    await redis.kill();
    const { code, json } = await run.done;
    expect([code, json.error.code]).toEqual([2, 'no-queue']);
    worker.child.kill('SIGTERM');
    expect((await worker.done).code).toBe(130);

    const resumed = await heckler(run.root, ['run', '--json'], { env: trust });
    expect(resumed.stderr).toContain('keeping 2 finished executions');
    expect(verdictsOf(resumed.json)).toEqual(VERDICTS);
  });

  test("is served with the worker's own test command", async () => {
    const [redis, log] = [await startRedis(), join(scratch(), 'log')];
    const signed = (name) => ['--', 'sh', '-c', `echo ${name} >>"$0"; sh test.sh`, log];
    await startWorker(redis, { args: signed('worker') });
    expect((await startRun(redis, [...ONE_PLAN, ...signed('controller')]).done).code).toBe(0);
    expect(readFileSync(log, 'utf8')).toBe('controller\n'.repeat(2) + 'worker\n'.repeat(4));
  });

  test('is left by a worker whose healthy test does something else', async () => {
    const redis = await startRedis();
    const odd = await startWorker(redis, { args: ['--', 'sh', '-c', 'sh test.sh; sh test.sh'] });
    const run = startRun(redis, ONE_PLAN);
    expect((await odd.done).json.error.code).toBe('worker-differs');
    await startWorker(redis);
    expect((await run.done).json.status).toBe('passed');
  });

  test('names a wrong password and an untrusted certificate', async () => {
    const { url } = await startRedis();
    const results = await Promise.all([
      startRun({ url: url.replace(PASSWORD, 'wrong') }).done,
      startRun({ url }, [], { NODE_EXTRA_CA_CERTS: undefined }).done,
    ]);
    expect(results.map(({ json }) => json.error)).toMatchObject([
      { code: 'no-queue', message: expect.stringContaining('WRONGPASS') },
      { code: 'no-queue', message: expect.stringContaining('certificate') },
    ]);
  });
});
