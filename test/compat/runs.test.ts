import { once } from 'node:events';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expectReleased, expectReleasedRun, fieldsOf } from './support/golden';
import { finish, fixture, heckler, project, start } from './support/project';

const stand = () => project(fixture('stand'));
const SIGNED = ['--reason', 'An example', '--by', 'example'];
const expectFields = (name, json) => expectReleased('fields', name, fieldsOf(json));

const routesOf = ({ paths }) =>
  Object.keys(paths).flatMap((path) => Object.keys(paths[path]).map((verb) => `${verb} ${path}`));

test('a run, and each command that reads or answers it', async () => {
  const root = stand();
  const run = await heckler(1, root, 'run');
  expectReleasedRun('runs', 'undecided', run);
  expectFields('run', run);
  expect(run.formatVersion).toBe(1);

  const failed = run.questions.find(({ testFailed }) => testFailed);
  const other = run.questions.find(({ testFailed }) => !testFailed);
  for (const [command, ...args] of [
    ['questions'],
    ['show', failed.id],
    ['verify'],
    ['report'],
    ['note', 'assumption', 'An example', '--by', 'example'],
  ]) {
    expectFields(command, await heckler(0, root, command, ...args));
  }
  const allowed = await heckler(0, root, 'decide', other.id, 'allow', ...SIGNED);
  expectFields('decide', allowed);
  const rule = ['--service', 'till', ...SIGNED];
  expectFields('widen', await heckler(0, root, 'widen', allowed.decision.id, ...rule));
  expectFields('summary', await heckler(0, root, 'summary', '--no-suite'));
  expectFields('retire', await heckler(0, root, 'retire', failed.executions[0], ...SIGNED));
});

test('released decisions still allow and forbid, in a run and a replay', async () => {
  const root = stand();
  cpSync(fixture('decided'), join(root, 'heckler/decisions'), { recursive: true });
  expectReleasedRun('runs', 'decided', await heckler(1, root, 'run'));
  const replay = await heckler(1, root, 'replay');
  expectReleasedRun('runs', 'replayed', replay);
  expect(replay.executions.find(({ id }) => id === 'c9bf9983f0').verdict).toBe('allowed');
  expectFields('replay', replay);
});

test('the other faults, and the customer', async () => {
  const faults = 'reply-timeout,reply-error:500,truncate,corrupt,delay:20,duplicate,outage';
  const flags = ['--faults', faults, '--customer', 'retry,double', '--hold-limit', '100ms'];
  const operations = ['--operation', 'POST /sales', '--operation', 'POST /payments'];
  const result = await heckler(1, stand(), 'run', ...flags, ...operations);
  expectReleasedRun('runs', 'other faults', result);
});

test('every config key is accepted; plans of two faults; shards merge', async () => {
  const root = stand();
  const result = await heckler(3, root, 'run', '--config', 'every-key.yaml');
  expectReleasedRun('runs', 'every key', result);
  expect(readFileSync(join(root, '../junit.xml'), 'utf8')).toContain('<testsuite');
  expect(existsSync(join(root, '../summary.md'))).toBe(true);
  const merged = await heckler(3, root, 'merge', '--config', 'every-key.yaml', '../shard');
  expectReleasedRun('runs', 'every key', merged);
});

test("the adapter, the test's API and its environment", async () => {
  const root = stand();
  const flags = ['--faults', 'error', '--operation', 'POST /payments'];
  const result = await heckler(1, root, 'run', ...flags, '--', 'node', 'adapter.mjs');
  expectReleasedRun('runs', 'adapter', result);
  const survivors = result.controls.survivors.map(({ id }) => id);
  expectReleased('runs', 'surviving controls', survivors);
  expectFields('waive', await heckler(0, root, 'waive', survivors[0], ...SIGNED));

  const seen = JSON.parse(readFileSync(join(root, '../seen.json'), 'utf8'));
  expectFields('firedFaults', seen.faults);
  expectReleased('surface', "test's routes", routesOf(seen.api));
  expectReleased('surface', 'variables', seen.variables);
  expect(seen.headers).toContain('heckler-execution');
});

describe('exit codes', () => {
  const RECOVERS = ['--faults', 'error', '--operation', 'POST /receipts'];

  test('4 when a budget stops the run, and 0 once it has been resumed', async () => {
    const root = stand();
    const stopped = await heckler(4, root, 'run', ...RECOVERS, '--max-executions', '1');
    expect(stopped).toMatchObject({ status: 'incomplete', pending: 1 });
    expectFields('stopped run', stopped);
    expect(await heckler(0, root, 'run', ...RECOVERS)).toMatchObject({ status: 'passed' });
  });

  test.each([
    ['the healthy test fails', ['run', '--', 'false']],
    ['a fault is unknown', ['run', '--faults', 'gremlins']],
    ['there is no run', ['questions']],
  ])('2 when %s', async (when, args) => {
    const { error } = await heckler(2, stand(), ...args);
    expectReleased(
      'surface',
      `error when ${when}`,
      [error.code, ...Object.keys(error)].filter((key) => key !== 'detail'),
    );
  });

  test('130 when interrupted', async () => {
    const root = stand();
    const child = start(root, 'run', '--', 'sh', '-c', 'touch ../begun; sleep 100');
    const finished = finish(child);
    while (child.exitCode === null && !existsSync(join(root, '../begun'))) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    child.kill('SIGINT');
    expect((await finished).code).toBe(130);
  });
});

test("the page's routes", async () => {
  const root = stand();
  const flags = ['--faults', 'error,reply-lost', '--operation', 'POST /payments'];
  const run = await heckler(1, root, 'run', ...flags);
  const view = start(root, 'view');
  try {
    let link;
    for await (const line of createInterface(view.stdout)) {
      link = /(http:\S+)\/#\/\?token=(\S+)/.exec(line);
      if (link) break;
    }
    const [, origin, token] = link;
    const headers = { authorization: `Bearer ${token}` };
    const get = async (path) => (await fetch(origin + path, { headers })).json();
    expectReleased('surface', "page's routes", routesOf(await get('/openapi.json')));
    expectReleasedRun('runs', 'served', await get('/v1/run'));
    const details = run.executions.slice(1).map(({ id }) => get(`/v1/run/executions/${id}`));
    expectReleased(
      'fields',
      'evidence',
      (await Promise.all(details)).flatMap((one) => fieldsOf(one)),
    );

    const post = (authorization, { id }) =>
      fetch(`${origin}/v1/decisions`, {
        method: 'POST',
        headers: { authorization, 'content-type': 'application/json' },
        body: JSON.stringify({ question: id, answer: 'allow', reason: 'Fine', by: 'the test' }),
      });
    expect((await post('', run.questions[0])).status).toBe(401);
    await post(`Bearer ${token}`, run.questions[0]);
    expect((await (await post(`Bearer ${token}`, run.questions[1])).json()).result.status).toBe(
      'passed',
    );
  } finally {
    view.kill('SIGINT');
    await once(view, 'exit');
  }
});
