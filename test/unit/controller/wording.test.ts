import { changePhrase } from '../../../controller/analysis/wording/changes';
import { warningsOf } from '../../../controller/analysis/judge/warnings';
import { planClauses } from '../../../controller/analysis/wording/sentences';
import { CHARGE, differenceOf, executionOf, faultAt } from './decided';

test('the same call within two requests is told apart by the request', () => {
  const plans = ['POST /buy', 'POST /renew'].map((operation) => [
    faultAt(CHARGE, 'error', { to: 'shop', operation }),
  ]);
  expect(planClauses(plans)).toEqual([
    expect.stringContaining('within POST /buy'),
    expect.stringContaining('within POST /renew'),
  ]);
  expect(planClauses(plans.slice(1))).toEqual([expect.not.stringContaining('within')]);
});

test('a fault that several tests had at one call is said once', () => {
  const plans = ['one', 'two'].map((test) => [{ ...faultAt(CHARGE, 'error'), test }]);
  expect(planClauses(plans)).toEqual(planClauses(plans.slice(1)));
});

test('a caller that went on, and left its call open, is not said to be waiting', () => {
  const warningAfter = (answeredMs) => {
    const execution = executionOf([faultAt(CHARGE, 'timeout')], differenceOf());
    const [entry, held] = execution.calls;
    Object.assign(entry, { ending: 'replied', startMs: 0, endMs: answeredMs });
    Object.assign(held, { ending: 'hold-limit', startMs: 0, endMs: 30_000 });
    const [{ sentence }] = warningsOf([execution], () => execution, []);
    return sentence;
  };
  expect(warningAfter(300)).toMatch(/went on after 300 ms/);
  expect(warningAfter(30_005)).toMatch(/still waiting .* no timeout/);
});

test('a secret that has changed is not said to stand instead of itself', () => {
  const change = { path: 'body.pin', type: 'changed', value: '[redacted]', usual: '[redacted]' };
  expect(changePhrase(change)).toBe('another pin');
});
