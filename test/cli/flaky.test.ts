// In each test, requests 1 and 2 are the healthy runs, and 3 and 4 are the plan's.
import { readFailures } from '../../controller/store/failures';
import { heckler } from '../support/heckler';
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
