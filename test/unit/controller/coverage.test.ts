import { CallTree } from '../../../controller/analysis/identity/path';
import { digestOfContent } from '../../../controller/analysis/identity/content-digest';
import { Coverage } from '../../../controller/analysis/judge/coverage';
import { problemsOf } from '../../../controller/analysis/judge/decision-problems';
import { judgeExecution } from '../../../controller/analysis/judge/judged';
import { OutcomeMatcher } from '../../../controller/analysis/judge/subject';
import { BUY, CHARGE, cleanFailure, decisionOf, differenceOf, executionOf } from './decided';
import { extraRecord, FAILED, faultAt, pathOf, policyOf, TEXT } from './decided';

const healthy = executionOf([], differenceOf());
const CHARGE_FAILS = [faultAt(CHARGE)];
const TEXT_FAILS = [faultAt(TEXT)];

const verdictOf = (decisions, ...execution) =>
  new Coverage(decisions, healthy).verdictOf(executionOf(...execution)).verdict;

function problemsIn(decisions, ...executions) {
  const coverage = new Coverage(decisions, healthy);
  const judged = executions.map((one) => [one.id, judgeExecution(one, coverage)]);
  const problems = problemsOf(coverage, new Map(judged));
  return decisions.map((decision) => problems.get(decision)?.type);
}

describe('a decision', () => {
  const allowed = [decisionOf('allow', extraRecord({ code: 'DISCOUNT10' }), [CHARGE_FAILS])];

  test.each([
    ['the same record', { code: 'DISCOUNT10' }, 'allowed'],
    ['a record with a new column', { code: 'DISCOUNT10', note: null }, 'allowed'],
    ['another value', { code: 'DISCOUNT100' }, 'question'],
    ['a record without the value', { note: null }, 'question'],
  ])('meets %s', (_, record, verdict) => {
    expect(verdictOf(allowed, CHARGE_FAILS, extraRecord(record))).toBe(verdict);
  });

  test.each([
    ['in another test', [{ ...faultAt(CHARGE), test: 'buys two' }], 'allowed'],
    [
      'under a second such request',
      [faultAt(CHARGE, 'error', { ...BUY, occurrence: 2 })],
      'allowed',
    ],
    ['of another kind', [faultAt(CHARGE, 'reset')], 'question'],
    ['on a retry', [faultAt({ ...CHARGE, occurrence: 2 })], 'question'],
    ['on another call', TEXT_FAILS, 'question'],
    ['with a second one', [...CHARGE_FAILS, ...TEXT_FAILS], 'question'],
  ])('meets its fault %s', (_, plan, verdict) => {
    expect(verdictOf(allowed, plan, extraRecord({ code: 'DISCOUNT10' }))).toBe(verdict);
  });
});

test('a call is found by the digest of its content, once it has a sibling', () => {
  const sibling = (amount) => pathOf(BUY, { ...CHARGE, discriminator: { 'body.amount': amount } });
  const { calls } = executionOf(['5', '7'].map((amount) => ({ path: sibling(amount) })));
  const [entry, charge] = pathOf(BUY, CHARGE);
  const stored = [entry, { ...charge, hintDigest: digestOfContent({ 'body.amount': '7' }) }];
  expect(new CallTree(calls).rebind(stored).at(-1).id).toBe(sibling('7').at(-1).id);
});

describe('a decision about a statement', () => {
  const query = (operation) => [faultAt({ to: 'db', protocol: 'postgres', operation })];
  const BY_ID = 'from "orders" where "id" = ?';

  test.each([
    [
      'insert into orders (a, b) values (?, ?) returning a',
      'insert into orders (a, b, c) values (?, ?, ?) returning a, c',
    ],
    ['insert into orders values (?, ?)', 'insert into orders values (?, ?, ?)'],
    [`select "o"."a" ${BY_ID}`, `select "o"."a", "o"."b" ${BY_ID}`],
    [
      'update orders set paid = ? where id = ?',
      'update orders set paid = ?, paid_at = ? where id = ?',
    ],
    ['select o.a, o.b, o.d…', 'select o.a, o.b, o.c…'],
  ])('survives a new column in %s', (before, after) => {
    const others = ['update orders set sent = ? where id = ?', 'select a from orders where b = ?'];
    const today = executionOf([after, ...others].flatMap(query), differenceOf());
    const coverage = new Coverage([decisionOf('forbid', cleanFailure(), [query(before)])], today);
    const verdicts = [after, ...others].map(
      (operation) => coverage.verdictOf(executionOf(query(operation), cleanFailure())).verdict,
    );
    expect(verdicts).toEqual(['forbidden', 'question', 'question']);
  });

  test('does not move to another statement once its own is gone', () => {
    const other = query('update orders set sent = ? where id = ?');
    const decided = decisionOf('allow', cleanFailure(), [
      query('update orders set paid = ? where id = ?'),
    ]);
    const coverage = new Coverage([decided], executionOf(other, differenceOf()));
    expect(coverage.verdictOf(executionOf(other, cleanFailure())).verdict).toBe('question');
  });
});

describe('a policy', () => {
  const lenient = policyOf('allow', 'clean-failure');

  test('covers its harm whether the test passed or failed, and no other', () => {
    expect(verdictOf([lenient], TEXT_FAILS, cleanFailure())).toBe('allowed');
    expect(verdictOf([lenient], TEXT_FAILS, cleanFailure('500'), FAILED)).toBe('allowed');
    expect(verdictOf([lenient], TEXT_FAILS, extraRecord({}))).toBe('question');
    expect(verdictOf([lenient], TEXT_FAILS, differenceOf(), FAILED)).toBe('failed');
  });

  test('that is narrowed allows only where all faults fit, and forbids where one does', () => {
    const both = [...CHARGE_FAILS, ...TEXT_FAILS];
    const verdicts = (answer) =>
      [CHARGE_FAILS, TEXT_FAILS, both].map((plan) =>
        verdictOf([policyOf(answer, 'clean-failure', { service: 'pay' })], plan, cleanFailure()),
      );
    expect(verdicts('allow')).toEqual(['allowed', 'question', 'question']);
    expect(verdicts('forbid')).toEqual(['forbidden', 'question', 'forbidden']);
  });

  test('never allows a forbidden outcome, nor one that has only changed in a detail', () => {
    const decisions = [lenient, decisionOf('forbid', cleanFailure(), [CHARGE_FAILS])];
    expect(verdictOf(decisions, CHARGE_FAILS, cleanFailure())).toBe('forbidden');
    expect(problemsIn(decisions)).toEqual([undefined, undefined]);

    const changed = executionOf(CHARGE_FAILS, cleanFailure('500'));
    expect(verdictOf(decisions, changed.plan, changed.outcome)).toBe('question');
    expect(problemsIn(decisions, changed)).toEqual([undefined, 'outdated']);
  });

  test('that forbids overrules an allowance, and both are reported', () => {
    const strict = policyOf('forbid', 'clean-failure');
    const decisions = [strict, decisionOf('allow', cleanFailure(), [CHARGE_FAILS])];
    expect(verdictOf(decisions, CHARGE_FAILS, cleanFailure())).toBe('forbidden');
    expect(problemsIn(decisions)).toEqual(['contradictory', 'contradictory']);
  });
});

test.each([
  ['each about its own call', (at) => [faultAt({ ...CHARGE, occurrence: at + 1 })]],
  ['all about one call', () => CHARGE_FAILS],
])('500 decisions on one outcome, %s, take a comparison or two each', (_, planAt) => {
  const decisions = Array.from({ length: 500 }, (_, at) =>
    decisionOf(at === 0 ? 'forbid' : 'allow', cleanFailure(), [planAt(at)]),
  );
  const executions = new Map(
    decisions
      .map(({ cases }) => executionOf(cases[0].plan, cleanFailure()))
      .map((one) => [one.id, one]),
  );
  const compared = jest.spyOn(OutcomeMatcher.prototype, 'fits');
  const problems = problemsIn(decisions, ...executions.values());
  expect(compared.mock.calls.length).toBeLessThanOrEqual(1000);
  expect(problems.filter(Boolean)).toHaveLength(executions.size === 1 ? 500 : 0);
  compared.mockRestore();
});
