// The steps of docs/tutorial.md. Each builds on the one before, and every decision is scripted.
import { allWith, before, copyDemo, planOf, replyLost, resultsOf } from '../support/demo';
import { CHECKOUT, CONFIRM, CONFIRMATION, CREATE, RECEIPT, TEXT } from '../support/demo';
import { expectTutorialIds, FIRST_DRAFT_RESULTS } from '../support/demo';
import { heckler } from '../support/heckler';

jest.setTimeout(600_000);

const LOOKUP = 'pay GET /payment_intents/:id';
const REQUEST = 'Let a customer buy a reserved seat, and confirm it by mail and text.';
const TWO_WORKERS = ['--workers', '2'];
const PAYMENT_REPAIR = '3-read-payment-status';

const reasons = [];
let demo;
/** The first run, whose questions steps 1 to 5 answer. */
let first;

async function cli(exitCode, command, ...args) {
  const { code, json, stderr } = await heckler(demo.folder, [command, '--json', ...args]);
  if (code !== exitCode) {
    const evidence = JSON.stringify(json?.executions ? resultsOf(json) : json, null, 2);
    throw new Error(`heckler ${command} exited with ${code}:\n${evidence}\n${stderr}`);
  }
  return json;
}

const executionOf = (result, plan) => result.executions.find((each) => planOf(each) === plan);

/** The plans that share a question with this one. */
function askedWith(result, plan) {
  const { executions } = result.questions.find(
    ({ id }) => id === executionOf(result, plan).question,
  );
  return result.executions
    .filter(({ id }) => executions.includes(id))
    .map(planOf)
    .sort();
}

function decide(plan, answer, reason, ...flags) {
  reasons.push(reason);
  const { question } = executionOf(first, plan);
  return cli(0, 'decide', question, answer, '--reason', reason, '--by', 'a script', ...flags);
}

const replay = (exitCode, ...plans) =>
  cli(exitCode, 'replay', ...plans.map((plan) => executionOf(first, plan).id));

beforeAll(async () => {
  demo = copyDemo();
  await cli(0, 'note', 'request', REQUEST, '--by', 'a script');
  first = await cli(1, 'run', '--mode', 'local', ...TWO_WORKERS);
});

test('the first draft charges a customer who gets no ticket, and that is the first finding', () => {
  expect(first.executions).toHaveLength(25);
  expect(resultsOf(first)).toEqual(FIRST_DRAFT_RESULTS);
  const charged = executionOf(first, replyLost(CONFIRM));
  expect(charged.effects).toMatch(/^Charge 1 × \$10, Order 0, Booking 0/);
  expect(first.findings[0].executions).toEqual([charged.id]);
});

test('the tutorial names the ids of this run', () => expectTutorialIds(first));

test('a failure before any charge is asked about, apart from one that leaves an unpaid intent', async () => {
  const nothing = [CHECKOUT, CREATE].flatMap(before).sort();
  const unpaid = [replyLost(CREATE), ...before(CONFIRM)].sort();
  expect(askedWith(first, nothing[0])).toEqual(nothing);
  expect(askedWith(first, unpaid[0])).toEqual(unpaid);
  expect(executionOf(first, unpaid[0]).effects).toContain('Unpaid intent 1 × $10');

  await decide(nothing[0], 'allow', 'Nothing was charged.');
  const { questions } = await decide(unpaid[0], 'allow', 'An unpaid intent costs nothing.');
  expect(questions).toHaveLength(first.questions.length - 2);
});

test('a purchase that stands behind an error is allowed, and the test is refined', async () => {
  const plan = replyLost(CHECKOUT);
  expect(executionOf(first, plan).customer).toBe('a server error');
  expect(executionOf(first, plan).effects).toMatch(/^Charge 1 × \$10, Order 1 × \$10, Booking 1/);
  const { cautions } = await decide(plan, 'allow', 'The purchase is whole.');
  expect(cautions.join()).toContain('later checks may not have run');

  demo.apply('2-accept-lost-reply');
  expect(resultsOf(await replay(0, plan))).toEqual({ [plan]: 'passed, allowed' });
});

test('a charge with no ticket is forbidden, and the repair leaves only the messages failing', async () => {
  await decide(replyLost(CONFIRM), 'forbid', 'Whoever is charged must get the ticket.');
  demo.apply(PAYMENT_REPAIR);
  const result = await cli(1, 'replay', ...TWO_WORKERS);

  expect(planOf(result.executions[1])).toBe(replyLost(CONFIRM));
  expect(result.executions[1].calls.map(({ to, label }) => `${to} ${label}`)).toContain(LOOKUP);
  expect(resultsOf(result)).toEqual({
    [replyLost(CONFIRM)]: 'passed, recovered',
    ...allWith([CHECKOUT, CREATE, CONFIRM].flatMap(before), 'passed, allowed'),
    ...allWith([CHECKOUT, CREATE].map(replyLost), 'passed, allowed'),
    ...allWith([CONFIRMATION, RECEIPT, TEXT].flatMap(before), 'failed, failed'),
  });
});

test('each mail may be missing under its own fault, which changes only the test', async () => {
  const plans = [CONFIRMATION, RECEIPT].map((mail) => `${mail} [error]`);
  expect(askedWith(first, plans[0])).toEqual(before(CONFIRMATION));
  expect(askedWith(first, plans[1])).toEqual(before(RECEIPT));
  const decided = [
    await decide(plans[0], 'allow', 'The receipt still arrives.'),
    await decide(plans[1], 'allow', 'The confirmation still arrives.'),
  ];
  expect(decided.map(({ decision }) => decision.change)).toEqual(['test', 'test']);

  demo.apply('4-accept-missing-mail');
  expect(resultsOf(await replay(0, ...plans))).toEqual(allWith(plans, 'passed, allowed'));
});

describe('once a refused text must be retried and a cut one may be missing', () => {
  let last;
  beforeAll(async () => {
    const refusedOnly = ['--only', 'error', '--change', 'both'];
    await decide(`${TEXT} [error]`, 'forbid', 'Retry a 503 once.', ...refusedOnly);
    await decide(`${TEXT} [reset]`, 'allow', 'A retry could send the text twice.');
    demo.apply('5-retry-refused-text');
    last = await cli(0, 'run', '--mode', 'local', ...TWO_WORKERS);
  });

  test.each([
    ['error', ['503', '202'], 'Text 1', 'recovered'],
    ['reset', ['reset'], 'Text 0', 'allowed'],
    ['timeout', [expect.any(String)], 'Text 0', 'allowed'],
    ['reply-lost', ['reset'], 'Text 1', 'recovered'],
  ])('a text is retried only after a 503: %s', (kind, attempts, effect, verdict) => {
    const execution = executionOf(last, `${TEXT} [${kind}]`);
    const texts = execution.calls.filter(({ to }) => to === 'sms');
    expect(texts.map(({ result }) => result)).toEqual(attempts);
    expect(execution).toMatchObject({ verdict, effects: expect.stringContaining(effect) });
  });

  test('the run passes, with nothing pending and no surviving control', () => {
    expect(last).toMatchObject({ status: 'passed', pending: 0, questions: [] });
    expect(last.executions.map(({ test }) => test)).toEqual(Array(25).fill('passed'));
    expect(last.controls).toMatchObject({ offered: true, survived: 0, waived: 0 });
    expect(last.controls.rejected).toBeGreaterThan(last.executions.length);
  });

  test('the summary lists the requirements, the smoke tests and what is not established', async () => {
    const summary = await cli(0, 'summary');
    expect(summary).toMatchObject({
      status: 'passed',
      request: [REQUEST],
      assumptions: 'not recorded',
      suite: { result: 'passed', output: expect.stringContaining('pass 2') },
    });
    expect(summary.requirements).toHaveLength(8);
    expect(summary.decisions.map(({ reason }) => reason).sort()).toEqual(reasons.sort());
    const outside = JSON.stringify(summary.outside);
    expect(outside).toMatch(/Two-fault plans.*not established/);
    expect(outside).toContain('a real 503 does not prove that nothing was accepted');
  });
});

test('without the charge check, controls survive', async () => {
  demo.apply('7-drop-charge-check');
  const { controls } = await cli(1, 'run', '--mode', 'local', '--max-executions', '1');
  demo.revert('7-drop-charge-check');
  expect(controls.survivors.map(({ change }) => change)).toEqual(
    expect.arrayContaining(['Charge missing', 'Charge doubled', 'Charge with a wrong amount']),
  );
});

test('without the repair, replay fails', async () => {
  demo.revert(PAYMENT_REPAIR);
  const result = await replay(1, replyLost(CONFIRM));
  demo.apply(PAYMENT_REPAIR);
  expect(resultsOf(result)).toEqual({ [replyLost(CONFIRM)]: 'failed, forbidden' });
});

test('two faults still charge without a ticket, and both mails missing is a new question', async () => {
  const bound = ['--max-faults', '2', '--faults', 'reset,reply-lost', '--service', 'pay,mail'];
  const result = await cli(1, 'run', '--mode', 'local', ...bound, ...TWO_WORKERS);

  const charged = executionOf(result, `${replyLost(CONFIRM)} + ${replyLost(LOOKUP)}`);
  expect(charged.verdict).toBe('failed');
  expect(charged.effects).toMatch(/^Charge 1 × \$10, Order 0/);
  expect(result.findings[0].executions).toContain(charged.id);

  const [one, other] = [CONFIRMATION, RECEIPT].map((mail) => `${mail} [reset]`);
  expect(resultsOf(result)).toMatchObject({
    [one]: 'passed, allowed',
    [other]: 'passed, allowed',
    [`${one} + ${other}`]: 'passed, question',
  });
  expect(executionOf(result, `${one} + ${other}`).effects).toContain('Mail 0');
});
