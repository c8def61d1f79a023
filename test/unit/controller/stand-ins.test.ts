import { withoutStandIn } from '../../../controller/analysis/screening/stand-ins';
import { CHARGE, cleanFailure, executionOf, FAILED, faultAt, PASSED, TEXT } from './decided';

const REAL = executionOf([faultAt(CHARGE)], cleanFailure(), FAILED);
const SCREENED = { ...executionOf([faultAt(TEXT)], cleanFailure(), FAILED), standIn: REAL.id };

const recalled = (...executions) => withoutStandIn(new Map(executions.map((it) => [it.id, it])));

test('a screened plan stands while its stand-in does', () => {
  expect(recalled(REAL, SCREENED)).toEqual([]);
});

test.each([
  ['has another outcome', { outcome: cleanFailure('500') }],
  ['has passed', { test: PASSED }],
  ['is flaky', { otherRuns: [REAL] }],
  ['is inconclusive', { troubles: ['The test was killed.'] }],
])('a screened plan is recalled once its stand-in %s', (_what, change) => {
  expect(recalled({ ...REAL, ...change }, SCREENED)).toEqual([SCREENED.plan]);
});
