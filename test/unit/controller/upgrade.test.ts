import { CallTree } from '../../../controller/analysis/identity/path';
import { Coverage } from '../../../controller/analysis/judge/coverage';
import { planId } from '../../../controller/analysis/search/plan';
import { convert } from '../../../controller/analysis/upgrade/convert';
import { translate } from '../../../controller/analysis/upgrade/translate';
import { CHARGE, cleanFailure, decisionOf, differenceOf, executionOf, faultAt } from './decided';
import { policyOf } from './decided';

const inventory = (got, Charge) => ({
  customer: [{ request: 'shop POST /buy', got }],
  observations: Charge.length > 0 ? { Charge } : {},
});
const HEALTHY = inventory('success', [{ amount: 5 }]);
const REFUSED = inventory('server-error', []);
const [ERROR, RESET] = ['error', 'reset'].map((kind) => [faultAt(CHARGE, kind)]);

/** `outcomes` gives a plan's outcome in each format. */
const upgrade = (decision, outcomes) =>
  convert(decision, HEALTHY, (plan) => {
    const [before, after] = outcomes(plan).map((outcome) => executionOf(plan, outcome));
    return { plan, before, after };
  });

test('cases that the closer comparison tells apart become decisions of their own', () => {
  const old = decisionOf('allow', REFUSED, [ERROR, RESET]);
  const { decisions, lapsed } = upgrade(old, (plan) => [
    REFUSED,
    cleanFailure(plan === ERROR ? '503' : '502'),
  ]);
  const { reason, by, at } = old;
  expect(decisions).toMatchObject([
    { id: old.id, reason, by, at, cases: [{ plan: ERROR }] },
    { id: expect.not.stringMatching(old.id), reason, by, at, cases: [{ plan: RESET }] },
  ]);
  expect(lapsed).toEqual([]);
});

test('a forbid is not moved to one of several endings', () => {
  const { decisions } = convert(decisionOf('forbid', REFUSED, [ERROR]), HEALTHY, (plan) => {
    const otherRuns = [executionOf(plan, cleanFailure())];
    const after = { ...executionOf(plan, differenceOf()), otherRuns };
    return { plan, before: executionOf(plan, REFUSED), after };
  });
  expect(decisions).toMatchObject([{ subject: { type: 'sketch' } }]);
});

test('a repaired forbid holds against a policy, but only for what resembles its outcome', () => {
  const { decisions } = upgrade(decisionOf('forbid', REFUSED, [ERROR]), () => [
    HEALTHY,
    differenceOf(),
  ]);
  const counts = (amounts) => [{ name: 'Charge', amounts, usualAmounts: ['$5'] }];
  const relapse = { ...cleanFailure(), counts: counts([]) };
  const charged = {
    ...differenceOf({ got: 'nothing', harm: 'half-done' }),
    counts: counts(['$5']),
  };
  const verdictOf = (outcome, ...more) =>
    new Coverage([...decisions, ...more], executionOf([], differenceOf())).verdictOf(
      executionOf(ERROR, outcome),
    ).verdict;

  expect(verdictOf(differenceOf())).toBe('recovered');
  expect(verdictOf(relapse, policyOf('allow', 'clean-failure'))).toBe('forbidden');
  expect(verdictOf(relapse, decisionOf('allow', relapse, [ERROR]))).toBe('allowed');
  expect(verdictOf(charged)).toBe('question');
});

test('a call that format 2 names differently is found by its place', () => {
  const call = (operation, occurrence) => faultAt({ to: 'api', operation, occurrence });
  const before = [call('POST /graphql', 1), call('POST /graphql', 2)];
  const after = [call('POST /graphql query seat', 1), call('POST /graphql mutation book', 1)];
  const trees = [before, after].map((plan) => new CallTree(executionOf(plan).calls));
  expect(planId(translate([before[1]], ...trees))).toBe(planId([after[1]]));
});
