// A failure runs a second time only to learn whether to call it flaky.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import { harmOf, isNotHealed, outcomeId } from '../outcome/outcome-id';
import { isConclusive } from './plan';

/**
 * The failures that nothing else bears out. Two plans that do the same harm confirm each other, and
 * a call that was held to the end explains its failure. A test that fails with no harm done may
 * have failed by chance, however often.
 */
export function unconfirmed(failures: Execution[], all: Iterable<Execution>): Execution[] {
  const harmKey = ({ test, outcome }: Execution): string => `${test.result} ${outcomeId(outcome)}`;
  const alike = groupBy([...all].filter(isConclusive), harmKey);
  return failures.filter((failure) => {
    if (failure.flaky || isNotHealed(failure.outcome)) return false;
    if (failure.calls.some(({ ending }) => ending === 'hold-limit')) return false;
    return !harmOf(failure.outcome) || alike.get(harmKey(failure))?.length === 1;
  });
}
