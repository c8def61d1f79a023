import { spawn } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../support/compose';
import { copyProject, heckler, scratch, startHeckler, until } from '../support/heckler';
import { describeWith } from '../support/requires';

jest.setTimeout(300_000);

function suites() {
  const project = copyProject('test/fixtures/suites');
  const log = join(project, 'visits.log');
  return {
    project,
    /** Also gives the words that the tests sent meanwhile. */
    async run(args, env = {}) {
      writeFileSync(log, '');
      const [command, ...rest] = args;
      const { json, code } = await heckler(project, [command, '--json', ...rest], { env });
      const visits = readFileSync(log, 'utf8').split('\n').filter(Boolean);
      rmSync(log);
      return { ...json, code, visits };
    },
  };
}

const faulted = ({ executions }) =>
  executions
    .filter(({ faults }) => faults.length > 0)
    .map(({ testName, faults }) => `${testName}: ${faults[0].operation}`)
    .sort();

test('twelve tests that share a login take thirteen executions, and replay one test each', async () => {
  const app = suites();
  const run = await app.run(['run', '--', 'node', '--test', 'twelve/shop.spec.js']);
  expect(faulted(run)).toHaveLength(13);
  expect(faulted(run).filter((text) => text.endsWith('/login'))).toHaveLength(1);
  expect(faulted(run)).toContain('buys kiwi: GET /kiwi');
  expect(run.visits.filter((word) => word === 'login').length).toBeLessThan(90);

  const login = run.executions.find(({ faults }) => faults[0]?.operation === 'GET /login');
  expect(run.pruned).toBe(11);
  expect(run.prunedPlans).toEqual(
    Array(11).fill(expect.objectContaining({ reason: 'shared', standIn: login.id })),
  );

  const kiwi = run.executions.find(({ faults }) => faults[0]?.operation === 'GET /kiwi');
  expect(run.questions.find(({ id }) => id === kiwi.question).tests).toEqual(['buys kiwi']);
  const shown = await app.run(['show', kiwi.id]);
  expect(shown.calls.filter(({ change }) => change === 'missing')).toEqual([]);

  const replay = await app.run(['replay', kiwi.id]);
  expect(faulted(replay)).toEqual(['buys kiwi: GET /kiwi']);
  expect(new Set(replay.visits)).toEqual(new Set(['login', 'kiwi']));
});

describe('a suite that is split by a list command and a run command', () => {
  const CONFIG = ['--config', 'custom.yaml'];
  const ALL = [
    'buys an apple pie: GET /login',
    'buys an apple pie: GET /pie',
    'buys apple: GET /apple',
  ];
  const operations = (run) => faulted(run).map((text) => text.split(': ')[1]);

  test('stops learning when its time is up, and leaves nothing that hides the other tests', async () => {
    const app = suites();
    const cut = await app.run(['run', ...CONFIG, '--max-time', '1ms']);
    expect([cut.status, cut.tests.length, cut.questions]).toEqual(['incomplete', 1, []]);
    expect(cut.notices).toContainEqual(expect.stringContaining('before every test was learned'));
    const whole = await app.run(['run', ...CONFIG]);
    expect(operations(whole).sort()).toEqual(['GET /apple', 'GET /login', 'GET /pie']);
  });

  test('resumes, and keeps a forbidden case when its test is renamed or the suite is not split', async () => {
    const app = suites();
    expect((await app.run(['run', ...CONFIG, '--max-executions', '2'])).pending).toBe(2);
    const run = await app.run(['run', ...CONFIG, '--workers', '2']);
    expect(run.notices).toContainEqual(expect.stringContaining('keeping 1 finished execution'));
    expect(operations(run).sort()).toEqual(['GET /apple', 'GET /login', 'GET /pie']);

    const { question } = run.executions.find(({ faults }) => faults[0]?.operation === 'GET /pie');
    const { decision } = await app.run(['decide', question, 'forbid', '--reason', 'No pie.']);
    const forbidden = ({ executions }) =>
      executions.filter(({ verdict }) => verdict === 'forbidden').map(({ testName }) => testName);
    const renamed = await app.run(['replay', decision.id], { NAMES: 'buys apple,eats a pie' });
    expect(forbidden(renamed)).toEqual(['eats a pie']);
    expect(forbidden(await app.run(['replay', decision.id, '--split', 'none']))).toEqual([
      undefined,
    ]);
  });

  test('is shared out among shards, which merge into the whole search', async () => {
    const outs = [join(scratch(), 'one'), join(scratch(), 'two')];
    const shards = await Promise.all(
      outs.map((out, at) =>
        suites().run(['run', ...CONFIG, '--shard', `${at + 1}/2`, '--out', out]),
      ),
    );
    expect(shards.flatMap(faulted).sort()).toEqual(ALL);
    const app = suites();
    const merged = await app.run(['merge', ...outs]);
    expect(merged).toMatchObject({ pending: 0, pruned: 1 });
    expect(faulted(merged)).toEqual(ALL);
    expect((await app.run(['show', merged.executions[1].id])).execution.testName).toBeDefined();
  });

  describeWith(['redis-server'], 'with a queue', () => {
    test('has each plan run in its own test by a worker', async () => {
      const port = await freePort();
      const options = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--dir', scratch()];
      const redis = spawn('redis-server', options);
      const queue = [...CONFIG, '--queue', `redis://127.0.0.1:${port}`];
      let log = '';
      redis.stdout.on('data', (text) => (log += text));
      await until(() => log.includes('Ready to accept'));
      const [controller, helper] = [suites(), suites()];
      const worker = startHeckler(helper.project, ['worker', '--once', ...queue]);
      try {
        await until(() => worker.output.stderr.includes('Waiting for executions'));
        const { json: run } = await heckler(controller.project, ['run', '--json', ...queue]);
        expect(run.error).toBeUndefined();
        expect(operations(run).sort()).toEqual(['GET /apple', 'GET /login', 'GET /pie']);
        expect(run.executions.slice(1).map(({ verdict }) => verdict)).toEqual(
          Array(3).fill('failed'),
        );
      } finally {
        worker.child.kill();
        await worker.done;
        redis.kill();
      }
    });
  });

  test('audits a shared call in the test that left it to another', async () => {
    const run = await suites().run(['run', ...CONFIG, '--audit', '1']);
    expect(run.audit).toEqual({ sampled: 1, differing: [] });
    expect(operations(run).filter((text) => text === 'GET /login')).toHaveLength(2);
  });

  test('is listed by test and call, with no two lines alike', async () => {
    const { stdout } = await heckler(suites().project, [
      ...['run', '--list', ...CONFIG],
      ...['--no-prune', '--faults', 'error,reset'],
    ]);
    expect(stdout).toMatch(/^8 plans /);
    expect(stdout.split('\n').slice(2, 14)).toEqual([
      'Plans  Calls  Request',
      '    4      2  desk GET /login',
      '    2      1  desk GET /apple',
      '    2      1  desk GET /pie',
      '',
      '"buys apple"',
      '  desk → office GET /apple, for GET /apple [error, reset]',
      '  desk → office GET /login, for GET /login, in "buys apple" [error, reset]',
      '',
      '"buys an apple pie"',
      '  desk → office GET /login, for GET /login, in "buys an apple pie" [error, reset]',
      '  desk → office GET /pie, for GET /pie [error, reset]',
    ]);
  });
});
