// In each test, requests 1 and 2 are the healthy runs, and 3 and 4 are the plan's.
import { readFailures, removeFailure } from '../../controller/store/failures';
import { heckler, scratch } from '../support/heckler';
import { CHARGE, kiosk, TEXT } from '../support/kiosk';

const ONE_PLAN = ['--operation', 'POST /texts'];
/** A value that no healthy run had makes a plan run twice. */
const NOTE = { to: 'BANK', path: '/notes', body: { note: 'goodwill' }, onRequests: [3, 4] };

const allow = (app, { id }) => app.json('decide', [id, 'allow', '--reason', 'Mended by hand']);

test('a new failure is run again, and called flaky if it differs', async () => {
  const app = kiosk();
  app.steps([CHARGE]);
  const failsOnce = 'sh buy.sh --fail || [ -e failed ] || { touch failed; exit 1; }';
  const run = await app.json('run', ['--', 'sh', '-c', failsOnce]);
  expect(run).toMatchObject({ code: 1, findings: [{ flaky: true }] });
  expect(run.executions.map(({ verdict }) => verdict)).toEqual(['healthy', 'failed']);
});

test('the repeat of a failure is shown, and retained, if it does more harm', async () => {
  const app = kiosk();
  app.steps([CHARGE, { ...CHARGE, onRequests: [4] }, { ...TEXT, soft: false }]);
  const run = await app.json('run', [...ONE_PLAN, '--', 'sh', 'buy.sh', '--fail']);
  const [, execution] = run.executions;
  expect(execution).toMatchObject({ verdict: 'failed', harm: 'doubled', flaky: true });
  expect(execution.calls.filter(({ to }) => to === 'bank')).toHaveLength(2);

  const retained = readFailures(app.root);
  expect(retained).toMatchObject([{ outcome: execution.outcome, flaky: true }]);
});

test('a test that fails only in the second of two like runs fails the plan', async () => {
  const app = kiosk();
  app.steps([CHARGE, TEXT, NOTE]);
  const failsFourth = 'sh buy.sh; echo >>runs; [ $(wc -l <runs) != 4 ]';
  const run = await app.json('run', [...ONE_PLAN, '--', 'sh', '-c', failsFourth]);
  expect(run).toMatchObject({ code: 1, executions: [{}, { verdict: 'failed', flaky: true }] });
  expect(run.executions[1].otherEndings).toEqual([expect.stringContaining('the test passes')]);
});

test.each([
  ['first', 3, 4],
  ['second', 4, 3],
])('of two endings, each is asked about, the graver first: the %s', async (_, doubling, other) => {
  const app = kiosk();
  const voucher = { ...NOTE, path: '/vouchers', onRequests: [other] };
  app.steps([CHARGE, TEXT, NOTE, voucher, { ...CHARGE, onRequests: [doubling] }]);
  const graver = await app.json('run', ONE_PLAN);
  expect(graver.questions).toMatchObject([{ harm: 'doubled', flaky: true }]);
  expect((await heckler(app.root, ['questions'])).stdout).toContain('Flaky: a second run');
  expect((await heckler(app.root, ['show', graver.questions[0].id])).stdout).toContain(
    'In another run',
  );

  await allow(app, graver.questions[0]);
  expect(await app.json('questions')).toMatchObject({ status: 'incomplete', questions: [] });
  const milder = await app.json('run', ONE_PLAN);
  expect(milder).toMatchObject({ code: 3, questions: [{ harm: 'silent-loss', flaky: true }] });

  await allow(app, milder.questions[0]);
  expect(await app.json('run', ONE_PLAN)).toMatchObject({ code: 0 });
});

test('a second run in which the fault did not fire says nothing against the first', async () => {
  const app = kiosk();
  app.steps([CHARGE, { ...TEXT, onRequests: [1, 2, 3, 5, 6] }, NOTE]);
  const run = await app.json('run', ONE_PLAN);
  expect(run.executions[1]).toMatchObject({ verdict: 'question', faults: [{ fired: true }] });
  expect(run.executions[1].flaky).toBeUndefined();
});

test('a call that only the healthy runs made is a blind spot, and can be accepted', async () => {
  const app = kiosk();
  app.steps([
    CHARGE,
    { to: 'PHONE', path: '/rates', method: 'GET', soft: true, onRequests: [1, 2] },
  ]);
  const run = await app.json('run', ['--operation', 'GET /rates']);
  expect(run).toMatchObject({ code: 3, questions: [{ kind: 'blind-spot' }] });
  expect(run.questions[0].text).toContain('GET /rates came only in some healthy runs');
  await app.json('decide', [run.questions[0].id, 'allow', '--reason', 'It fills a cache.']);
  expect(await app.json('questions')).toMatchObject({ status: 'passed' });
});

test('a plan that two shards ran, with different endings, is judged by both', async () => {
  const app = kiosk();
  app.steps([CHARGE]);
  // With BROKEN set, the test fails where the charge does.
  const args = ['--shard', '1/1', '--', 'sh', '-c', 'sh buy.sh ${BROKEN:+--fail}'];
  const [calm, broken] = [scratch(), scratch()];
  await app.json('run', ['--out', calm, ...args]);
  await app.json('run', ['--out', broken, ...args], { env: { BROKEN: '1' } });
  const { json } = await heckler(scratch(), ['merge', '--json', calm, broken]);
  expect(json.executions.slice(1)).toMatchObject([{ verdict: 'failed', flaky: true }]);
});

test("a replay's other ending counts against the search, though both show the same", async () => {
  const app = kiosk();
  app.steps([CHARGE, { ...TEXT, soft: false }]);
  // With CHANCE set, the test passes in the plan's second run.
  const script = 'sh buy.sh --fail || { [ "$CHANCE" ] && ! mkdir "$CHANCE/failed"; }';
  app.configure({ test: script });
  const search = await app.json('run', ONE_PLAN);
  readFailures(app.root).forEach(removeFailure);
  await app.json('replay', [search.executions[1].id], { env: { CHANCE: scratch() } });
  expect(await app.json('questions')).toMatchObject({ questions: [{ flaky: true }] });
});
