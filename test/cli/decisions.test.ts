import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, repository } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT, verdictsOf } from '../support/kiosk';

const decide = (app, run, plan, answer, ...more) =>
  app.json('decide', [
    executionOf(run, plan).question,
    answer,
    '--reason',
    'A scripted answer',
    '--by',
    'the test',
    ...more,
  ]);

test('a decision covers the faults that it lists, until it is widened on purpose', async () => {
  const app = kiosk();
  const run = await app.json('run', ['--faults', 'error,reset,error:500', '--service', 'phone']);
  expect(run.questions).toHaveLength(1);
  expect(existsSync(join(app.root, 'heckler'))).toBe(false);

  const { decision, questions } = await decide(
    app,
    run,
    'phone error',
    'allow',
    '--only',
    'reset',
    '--agent',
    'a tool',
  );
  expect(decision).toMatchObject({ answer: 'allow', by: 'the test', agent: 'a tool' });
  expect(questions).toMatchObject([{ id: run.questions[0].id, kinds: ['error', 'error:500'] }]);

  const file = join(app.root, decision.file);
  appendFileSync(file, '# Texts are a courtesy.\n');
  expect(
    await app.json('widen', [decision.id, '--service', 'bank', '--reason', 'typo']),
  ).toMatchObject({ code: 2, error: { code: 'rule-misses' } });
  await app.json('widen', [
    decision.id,
    '--service',
    'phone',
    '--phase',
    'before',
    '--reason',
    'any failure',
  ]);
  expect(readFileSync(file, 'utf8')).toContain('# Texts are a courtesy.');
  expect(await app.json('show', [run.questions[0].id])).toMatchObject({
    execution: { verdict: 'allowed' },
    decision: { id: decision.id, reason: 'A scripted answer' },
  });

  const widened = readFileSync(file, 'utf8');
  app.configure({ faults: ['outage'] });
  expect(verdictsOf(await app.json('run'))).toEqual({
    'phone reset': 'allowed',
    'bank outage': 'question',
    'phone outage': 'allowed',
  });
  expect(readFileSync(file, 'utf8')).toBe(widened);
});

test('a plan that only a rule forbids is replayed too', async () => {
  const app = kiosk();
  const run = await app.json('run', ['--service', 'phone']);
  expect(await decide(app, run, 'phone error', 'forbid', '--only', 'error,rest')).toMatchObject({
    error: { code: 'unknown-fault' },
  });
  const { decision } = await decide(app, run, 'phone error', 'forbid');
  await app.json('widen', [decision.id, '--service', 'phone', '--reason', 'any failure']);
  await app.json('run', ['--service', 'phone', '--faults', 'outage']);

  app.steps([CHARGE, { ...TEXT, tries: 2 }]);
  expect(verdictsOf(await app.json('replay'))).toEqual({
    'phone error': 'recovered',
    'phone outage': 'forbidden',
  });
});

test('allowing a failed test covers those failed checks and no others', async () => {
  const app = kiosk();
  const args = ['--faults', 'reply-lost', '--service', 'bank', '--', 'node', 'node.spec.js'];
  const run = await app.json('run', args);
  expect(run).toMatchObject({ code: 1, executions: [{}, { failedChecks: ['reply'] }] });

  const { decision, cautions } = await decide(app, run, 'bank reply-lost', 'allow');
  expect(decision.change).toBe('test');
  expect(cautions.join()).toMatch(/later checks may not have run/);
  expect(await app.json('replay')).toMatchObject({
    code: 0,
    notices: [expect.stringMatching(/later checks/)],
  });
  expect(verdictsOf(await app.json('replay', [], { env: { EXTRA_CHECK: '1' } }))).toEqual({
    'bank reply-lost': 'failed',
  });
});

test('cases survive a repair, replay failures first on a fresh clone, and are reported when their call is gone', async () => {
  const app = kiosk();
  const run = await app.json('run', ['--', 'sh', 'buy.sh', '--no-buffer']);
  await decide(app, run, 'bank error', 'allow');
  await decide(app, run, 'phone error', 'forbid');
  rmSync(join(app.root, '.heckler'), { recursive: true });
  const before = await app.json('replay');
  expect(before).toMatchObject({ code: 1, provenance: { testCommand: 'sh buy.sh --no-buffer' } });
  expect(Object.entries(verdictsOf(before))).toEqual([
    ['phone error', 'forbidden'],
    ['bank error', 'allowed'],
  ]);

  app.configure({ reads: [{ operation: 'POST /lookups' }] });
  app.steps([{ ...CHARGE, path: '/lookups' }, CHARGE, { ...TEXT, tries: 2 }]);
  const repaired = await app.json('replay');
  expect([repaired.code, verdictsOf(repaired)]).toEqual([
    0,
    { 'phone error': 'recovered', 'bank error': 'allowed' },
  ]);

  app.steps([CHARGE]);
  const gone = await app.json('replay');
  const lost = gone.cases.find(({ state }) => state === 'gone');
  expect(gone).toMatchObject({
    code: 4,
    next: expect.stringContaining(`heckler retire ${lost.id}`),
  });
  expect(gone.decisions.filter(({ problem }) => problem?.type === 'stale')).toHaveLength(1);
  await app.json('retire', [lost.id, '--reason', 'No more texts']);
  expect(JSON.stringify(await app.json('questions'))).not.toContain('heckler retire');
  expect(await app.json('replay')).toMatchObject({ code: 0, cases: [{ state: 'allowed' }] });
});

test('one command retires all the cases whose call is gone, or none if one id is wrong', async () => {
  const app = kiosk();
  const run = await app.json('run');
  await decide(app, run, 'bank error', 'allow');
  await decide(app, run, 'phone error', 'forbid');
  app.steps([{ ...CHARGE, path: '/payments' }]);
  const { cases, next } = await app.json('replay');
  const ids = cases.map(({ id }) => id);
  expect([ids.length, next]).toEqual([2, `heckler retire ${ids.join(' ')} --reason "..."`]);

  const reason = ['--reason', 'Another provider'];
  expect(await app.json('retire', [...ids, 'typo', ...reason])).toMatchObject({ code: 2 });
  expect(await app.json('retire', [...ids, ...reason])).toMatchObject({ code: 0, cases: ids });
  expect(await app.json('report')).toMatchObject({ status: 'passed' });
});

test('replaying one plan does not hide the other questions, until the app changes', async () => {
  const app = kiosk();
  const { id } = executionOf(await app.json('run'), 'phone error');
  await app.json('replay', [id]);
  expect((await app.json('questions')).questions).toHaveLength(2);

  app.steps([CHARGE, { ...TEXT, tries: 2 }]);
  await app.json('replay', [id]);
  expect(await app.json('questions')).toMatchObject({
    questions: [],
    bound: { sentence: '1 retained case only, with no search' },
  });
});

test('decisions hold when their test is renamed and the suite gains another', async () => {
  const app = kiosk();
  const writeSuite = (tests) => {
    const buy = (snack) =>
      `fetch(process.env.HECKLER_URL_KIOSK + '/buy', { method: 'POST', body: '{"snack":"${snack}"}' })`;
    const lines = Object.entries(tests).map(
      ([name, snack]) => `require('node:test')('${name}', async () => void (await ${buy(snack)}));`,
    );
    writeFileSync(join(app.root, 'snacks.test.js'), lines.join('\n'));
  };
  app.configure({ test: 'node --test snacks.test.js' });
  writeSuite({ 'buys nuts': 'nuts', 'buys figs': 'figs' });
  const first = await app.json('run');
  expect(executionOf(first, 'phone error').testName).toMatch(/^buys/);
  await decide(app, first, 'bank error', 'allow');
  await decide(app, first, 'phone error', 'forbid');

  writeSuite({ 'a visitor buys dates': 'dates', 'gets nuts': 'nuts', 'gets figs': 'figs' });
  const second = await app.json('run');
  expect(second).toMatchObject({ code: 1, questions: [], pending: 0 });
  expect(new Set(second.cases.map(({ state }) => state))).toEqual(
    new Set(['allowed', 'forbidden']),
  );
});

test('an undecided failure is retained until it stops failing', async () => {
  const app = kiosk();
  await app.json('run', ['--', 'sh', 'buy.sh', '--fail']);
  expect(verdictsOf(await app.json('replay'))).toEqual({ 'bank error': 'failed' });
  app.steps([{ ...CHARGE, tries: 2 }, TEXT]);
  expect(verdictsOf(await app.json('replay'))).toEqual({ 'bank error': 'recovered' });
  expect(verdictsOf(await app.json('replay'))).toEqual({});
});

test('contradictory decisions are reported, and forbidding wins; a stale allowance is reported too', async () => {
  const app = kiosk();
  const { decision } = await decide(
    app,
    await app.json('run', ['--service', 'phone']),
    'phone error',
    'allow',
  );
  const allowing = readFileSync(join(app.root, decision.file), 'utf8');
  const other = join(app.root, 'heckler', 'decisions', 'from-another-branch.yaml');
  writeFileSync(
    other,
    allowing.replace('answer: allow', 'answer: forbid').replace(decision.id, 'other'),
  );
  const torn = await app.json('replay');
  expect(torn).toMatchObject({
    code: 1,
    decisions: [{ problem: { type: 'contradictory' } }, { problem: { type: 'contradictory' } }],
  });

  rmSync(other);
  app.steps([CHARGE, { ...TEXT, tries: 2 }]);
  expect(await app.json('replay')).toMatchObject({
    code: 0,
    decisions: [{ problem: { type: 'stale' } }],
  });
});

test('review records each answer as it is given, and leaves the rest open', async () => {
  const app = kiosk();
  await app.json('run', ['--faults', 'error,reset']);
  const input = [
    'skip',
    'forbid',
    'error',
    'Retry it',
    'app',
    'allow',
    'Too risky to retry',
    'skip',
  ].join('\n');
  const { json, stderr } = await heckler(app.root, ['review', '--json', '--by', 'the test'], {
    input,
  });

  expect(stderr).toMatch(/injected kiosk → phone POST \/texts/);
  expect(json.decisions).toMatchObject([
    { answer: 'forbid', reason: 'Retry it', change: 'app' },
    { answer: 'allow', reason: 'Too risky to retry' },
  ]);
  expect(json.questions).toMatchObject([{ customer: 'a server error' }]);
});

describe.each([
  ['node:test', ['node', '--test', 'node.spec.js']],
  [
    'Jest',
    [
      'node',
      join(repository, 'node_modules/jest/bin/jest.js'),
      '--config',
      '{"testMatch":["**/jest.spec.js"],"transform":{}}',
    ],
  ],
])('under %s', (_runner, command) => {
  test('a test asks which faults fired, and its checks reject every control', async () => {
    const run = await kiosk().json('run', [
      '--faults',
      'error,reply-lost',
      '--service',
      'bank',
      '--',
      ...command,
    ]);
    expect(verdictsOf(run)).toEqual({ 'bank error': 'question', 'bank reply-lost': 'failed' });
    expect(run.controls).toMatchObject({ offered: true, total: 5, rejected: 5, survived: 0 });
  });
});

test('a control that survives fails the run until it is waived', async () => {
  const app = kiosk();
  app.steps([
    { ...CHARGE, tries: 2 },
    { ...TEXT, tries: 2 },
  ]);
  const run = await app.json('run', ['--service', 'phone', '--', 'node', 'node.spec.js'], {
    env: { SKIP_CHECK: 'amount' },
  });
  expect(run).toMatchObject({
    code: 1,
    controls: { survived: 2, survivors: [{ change: 'Charge with a wrong amount' }] },
  });

  await app.json('waive', [
    run.controls.survivors[0].id,
    '--reason',
    'Prices are tested elsewhere',
  ]);
  expect(await app.json('questions')).toMatchObject({
    status: 'passed',
    controls: { survived: 0, waived: 2 },
  });
});

test('checks that would reject any control, for being JSON, are refused', async () => {
  const run = await kiosk().json('run', ['--', 'node', 'node.spec.js'], {
    env: { DATE_CHECK: '1' },
  });
  expect(run.error).toMatchObject({
    code: 'healthy-test-failed',
    detail: expect.stringContaining('fails on a JSON copy'),
  });
});

test('the suggested next run works where the test was given only on the command line', async () => {
  const app = kiosk();
  app.configure({ test: undefined });
  await app.json('run', ['--max-executions', '1', '--', 'sh', 'buy.sh']);
  expect(await app.json('run')).toMatchObject({
    pending: 0,
    provenance: { testCommand: 'sh buy.sh' },
  });
});

test('the summary says what was not recorded, and runs the ordinary suite', async () => {
  const app = kiosk();
  await app.json('run');
  expect(await app.json('summary')).toMatchObject({
    request: 'not recorded',
    assumptions: 'not recorded',
    suite: null,
    controls: { offered: false },
    outdated: false,
  });

  await app.json('note', ['request', 'Sell <b>snacks</b>']);
  app.configure({ suite: 'curl -sS --fail "$HECKLER_URL_BANK" && exit 1' });
  const { stdout } = await heckler(app.root, ['summary', '--mode', 'local']);
  expect(stdout).toContain('- Sell &lt;b&gt;snacks&lt;/b&gt;');
  expect(stdout).toMatch(/## Assumptions\n\nnot recorded/);
  expect(stdout).toMatch(/exit 1`: failed/);
  expect(stdout).toMatch(/\*\*failed\.\*\*.*\s+The ordinary test suite does not pass/);
  expect(stdout).toMatch(/has changed since this run/);
  expect(stdout).toMatch(/## Next experiment\n\n`heckler run --max-faults 2`/);
});
