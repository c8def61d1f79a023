// The steps of docs/tutorial.md, with every decision scripted. A step is played once, when a test
// first needs it, on its own copy of the step before, so the tests can run alone or in any order.
import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { allWith, before, copyDemo, planOf, replyLost, resultsOf } from '../support/demo';
import { CHECKOUT, CONFIRM, CONFIRMATION, CREATE, RECEIPT, TEXT } from '../support/demo';
import { expectTutorialIds, FIRST_DRAFT_RESULTS } from '../support/demo';
import { heckler } from '../support/heckler';

jest.setTimeout(900_000);

const LOOKUP = 'pay GET /payment_intents/:id';
const REQUEST = 'Let a customer buy a reserved seat, and confirm it by mail and text.';
const TWO_WORKERS = ['--workers', '2'];
const PAYMENT_REPAIR = '3-read-payment-status';
const NOTHING_CHARGED = [CHECKOUT, CREATE].flatMap(before).sort();
const LEFT_UNPAID = [replyLost(CREATE), ...before(CONFIRM)].sort();
const REFUSED_MAILS = [CONFIRMATION, RECEIPT].map((mail) => `${mail} [error]`);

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

/** A copy of the demo as an earlier step left it. `first` is the run whose questions get answered. */
function continueFrom({ folder, first, reasons = [] }) {
  const demo = { ...copyDemo(), first, reasons: [...reasons] };
  const filter = (path) => basename(path) !== 'node_modules';
  if (folder) cpSync(folder, demo.folder, { recursive: true, preserveTimestamps: true, filter });

  demo.cli = async (exitCode, command, ...args) => {
    const { code, json, stderr } = await heckler(demo.folder, [command, '--json', ...args]);
    if (code === exitCode) return json;
    const evidence = JSON.stringify(json?.executions ? resultsOf(json) : json, null, 2);
    const asked = json?.questions?.map(({ text }) => text).join('\n');
    throw new Error(`heckler ${command} exited with ${code}:\n${evidence}\n${asked}\n${stderr}`);
  };
  demo.decide = (plan, answer, reason, ...flags) => {
    demo.reasons.push(reason);
    const { question } = executionOf(first, plan);
    return demo.cli(
      0,
      'decide',
      question,
      answer,
      '--reason',
      reason,
      '--by',
      'a script',
      ...flags,
    );
  };
  demo.replay = (exitCode, ...plans) =>
    demo.cli(exitCode, 'replay', ...plans.map((plan) => executionOf(first, plan).id));
  return demo;
}

/** Gives the demo after `play`, together with what `play` returned. */
function step(previous, play) {
  let played;
  const playOnce = async () => {
    const demo = continueFrom(await previous());
    return { ...demo, ...(await play(demo)) };
  };
  return () => (played ??= playOnce());
}

const firstDraft = step(
  () => ({}),
  async ({ cli }) => {
    await cli(0, 'note', 'request', REQUEST, '--by', 'a script');
    return { first: await cli(1, 'run', '--mode', 'local', ...TWO_WORKERS) };
  },
);

const cleanFailuresAllowed = step(firstDraft, async ({ cli, decide, reasons }) => {
  reasons.push('Nothing was charged.');
  await cli(0, 'decide', '--harm', 'clean-failure', 'allow', '--reason', reasons[0]);
  return { decided: await decide(LEFT_UNPAID[0], 'allow', 'An unpaid intent costs nothing.') };
});

const lostReplyAllowed = step(cleanFailuresAllowed, async ({ apply, decide, replay }) => {
  const decided = await decide(replyLost(CHECKOUT), 'allow', 'The purchase is whole.');
  apply('2-accept-lost-reply');
  return { decided, replayed: await replay(0, replyLost(CHECKOUT)) };
});

const paymentRepaired = step(lostReplyAllowed, async ({ apply, cli, decide }) => {
  await decide(replyLost(CONFIRM), 'forbid', 'Whoever is charged must get the ticket.');
  apply(PAYMENT_REPAIR);
  return { replayed: await cli(1, 'replay', ...TWO_WORKERS) };
});

const missingMailAllowed = step(paymentRepaired, async ({ apply, decide, replay }) => {
  const decided = [
    await decide(REFUSED_MAILS[0], 'allow', 'The receipt still arrives.'),
    await decide(REFUSED_MAILS[1], 'allow', 'The confirmation still arrives.'),
  ];
  apply('4-accept-missing-mail');
  apply('4-name-the-door');
  return { decided, replayed: await replay(0, ...REFUSED_MAILS) };
});

const textRetried = step(missingMailAllowed, async ({ apply, cli, decide }) => {
  const refusedOnly = ['--only', 'error', '--change', 'both'];
  await decide(`${TEXT} [error]`, 'forbid', 'Retry a 503 once.', ...refusedOnly);
  await decide(`${TEXT} [reset]`, 'allow', 'A retry could send the text twice.');
  apply('5-retry-refused-text');
  return { last: await cli(0, 'run', '--mode', 'local', ...TWO_WORKERS) };
});

const finishedDemo = async () => continueFrom(await textRetried());

test('the first draft charges a customer who gets no ticket, and that is the first finding', async () => {
  const { first } = await firstDraft();
  expect(first.executions).toHaveLength(25);
  expect(resultsOf(first)).toEqual(FIRST_DRAFT_RESULTS);
  const charged = executionOf(first, replyLost(CONFIRM));
  expect(charged.effects).toMatch(/^Charge 1 × \$10, Order 0, Booking 0/);
  expect(first.findings[0].executions).toEqual([charged.id]);
});

test('the tutorial names the ids of this run', async () =>
  expectTutorialIds((await firstDraft()).first));

test('one policy settles the failures before any charge, apart from one that leaves an unpaid intent', async () => {
  const { first, decided } = await cleanFailuresAllowed();
  const offered = first.executions.filter(({ question }) => first.offer.closes.includes(question));
  expect(offered.map(planOf).sort()).toEqual(NOTHING_CHARGED);
  expect(askedWith(first, LEFT_UNPAID[0])).toEqual(LEFT_UNPAID);
  expect(executionOf(first, LEFT_UNPAID[0]).effects).toContain('Unpaid intent 1 × $10');
  expect(decided.questions).toHaveLength(first.questions.length - first.offer.closes.length - 1);
});

test('a purchase that stands behind an error is allowed, and the test is refined', async () => {
  const { first, decided, replayed } = await lostReplyAllowed();
  const plan = replyLost(CHECKOUT);
  expect(executionOf(first, plan).customer).toBe('a server error');
  expect(executionOf(first, plan).effects).toMatch(/^Charge 1 × \$10, Order 1 × \$10, Booking 1/);
  expect(decided.cautions.join()).toContain('later checks may not have run');
  expect(resultsOf(replayed)).toEqual({ [plan]: 'passed, allowed' });
});

test('a charge with no ticket is forbidden, and the repair leaves only the messages failing', async () => {
  const { replayed: result } = await paymentRepaired();
  expect(planOf(result.executions[1])).toBe(replyLost(CONFIRM));
  expect(result.executions[1].calls.map(({ to, label }) => `${to} ${label}`)).toContain(LOOKUP);
  expect(resultsOf(result)).toEqual({
    [replyLost(CONFIRM)]: 'passed, recovered',
    ...allWith([...LEFT_UNPAID, replyLost(CHECKOUT)], 'passed, allowed'),
    ...allWith([CONFIRMATION, RECEIPT, TEXT].flatMap(before), 'failed, failed'),
  });
});

test('each mail may be missing under its own fault, which changes only the test', async () => {
  const { first, decided, replayed } = await missingMailAllowed();
  expect(askedWith(first, REFUSED_MAILS[0])).toEqual(before(CONFIRMATION));
  expect(askedWith(first, REFUSED_MAILS[1])).toEqual(before(RECEIPT));
  expect(decided.map(({ decision }) => decision.change)).toEqual(['test', 'test']);
  expect(resultsOf(replayed)).toEqual(allWith(REFUSED_MAILS, 'passed, allowed'));
});

describe('once a refused text must be retried and a cut one may be missing', () => {
  test.each([
    ['error', ['503', '202'], 'Text 1', 'recovered'],
    ['reset', ['reset'], 'Text 0', 'allowed'],
    ['timeout', [expect.any(String)], 'Text 0', 'allowed'],
    ['reply-lost', ['reset'], 'Text 1', 'recovered'],
  ])('a text is retried only after a 503: %s', async (kind, attempts, effect, verdict) => {
    const { last } = await textRetried();
    const execution = executionOf(last, `${TEXT} [${kind}]`);
    const texts = execution.calls.filter(({ to }) => to === 'sms');
    expect(texts.map(({ result }) => result)).toEqual(attempts);
    expect(execution).toMatchObject({ verdict, effects: expect.stringContaining(effect) });
  });

  test('the run passes, and a new field and a new column have had nothing asked again', async () => {
    const { last } = await textRetried();
    expect(last).toMatchObject({ status: 'passed', pending: 0, questions: [] });
    expect(last.decisions.filter(({ problem }) => problem)).toEqual([]);
    expect(JSON.stringify(last.executions[0].calls)).toContain('(?, ?, ?, ?, ?, ?, ?)');
    expect(last.executions.map(({ test }) => test)).toEqual(Array(25).fill('passed'));
    expect(last.controls).toMatchObject({ offered: true, survived: 0, waived: 0 });
    expect(last.controls.rejected).toBeGreaterThan(last.executions.length);
  });

  test('the summary lists the requirements, the smoke tests and what is not established', async () => {
    const { cli, reasons } = await finishedDemo();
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
  const { apply, cli } = await finishedDemo();
  apply('7-drop-charge-check');
  const { controls } = await cli(1, 'run', '--mode', 'local', '--max-executions', '1');
  expect(controls.survivors.map(({ change }) => change)).toEqual(
    expect.arrayContaining(['Charge missing', 'Charge doubled', 'Charge with a wrong amount']),
  );
});

test('without the repair, replay fails', async () => {
  const { revert, replay } = await finishedDemo();
  revert(PAYMENT_REPAIR);
  const result = await replay(1, replyLost(CONFIRM));
  expect(resultsOf(result)).toEqual({ [replyLost(CONFIRM)]: 'failed, forbidden' });
});

test('two faults still charge without a ticket, and both mails missing is a new question', async () => {
  const { cli } = await finishedDemo();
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
