// What can be asked of an outcome.
import type { Execution } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import type { Outcome } from '../../model/outcome';
import { essenceOf } from './finding/essence';
import { urgencyOf } from './finding/harm';

export { essencesInFormat2 } from './finding/format-2';
export { covers, essenceOf, outlineOf } from './finding/essence';
export { harmOf } from './finding/harm';
export { topicId } from './finding/topic';

/** Also the id of the question that asks about it, unless that asks about others too. */
export const outcomeId = (outcome: Outcome): string => fingerprint(essenceOf(outcome));

export const isHealthyOutcome = (outcome: Outcome, healthy: Outcome): boolean =>
  outcomeId(outcome) === outcomeId(healthy);

export const isNotHealed = (outcome: Outcome): boolean => outcome.notHealed === true;

/** Higher is worse. Outcomes that differ in it at all differ by more than a failed test adds. */
export const severityOf = (outcome: Outcome): number => -100 * urgencyOf(outcome);

export function toldOfSuccess(outcome: Outcome): boolean {
  return outcome.requests.every(({ got, failed }) => got === 'success' && !failed);
}

/** The same for healthy executions that did the same, on whichever machine. */
export function healthyDigest({ outcome, calls }: Execution): string {
  const entries = calls.filter(({ parent }) => parent === null);
  const replies = new Set(
    entries.map(({ to, operation, result }) => `${to} ${operation} ${result}`),
  );
  return fingerprint([[...replies].sort(), outcome.counts]);
}
