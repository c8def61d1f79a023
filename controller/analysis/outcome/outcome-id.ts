// What can be asked of an outcome, in either format.
import type { Difference, Harm } from '../../model/difference';
import type { Execution } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import type { Format } from '../../model/format';
import type { Outcome } from '../../model/outcome';
import { essenceOf } from './difference/essence';
import { harmOfDifference, urgencyOf } from './difference/harm';
import { topicOf } from './difference/topic';
import { severityOf as inventorySeverity } from './format-1/effects';

export { covers, essenceOf, outlineOf } from './difference/essence';

export const isDifference = (outcome: Outcome): outcome is Difference => 'format' in outcome;

export const formatOfOutcome = (outcome: Outcome): Format => (isDifference(outcome) ? 2 : 1);

/** Also the id of the question that asks about it, unless that asks about others too. */
export const outcomeId = (outcome: Outcome): string =>
  fingerprint(isDifference(outcome) ? essenceOf(outcome) : outcome);

/** The same for outcomes that are asked about in one question. */
export const topicId = (outcome: Outcome): string =>
  isDifference(outcome) ? topicOf(outcome) : outcomeId(outcome);

export const isHealthyOutcome = (outcome: Outcome, healthy: Outcome): boolean =>
  outcomeId(outcome) === outcomeId(healthy);

/** Undefined for the healthy outcome, and in format 1. */
export const harmOf = (outcome: Outcome): Harm | undefined =>
  isDifference(outcome) ? harmOfDifference(outcome) : undefined;

export const isNotHealed = (outcome: Outcome): boolean =>
  isDifference(outcome) && outcome.notHealed === true;

/** Higher is worse. Outcomes that differ in it at all differ by more than a failed test adds. */
export function severityOf(outcome: Outcome, healthy: Outcome): number {
  if (isDifference(outcome)) return -100 * urgencyOf(outcome);
  return isDifference(healthy) ? 0 : inventorySeverity(outcome, healthy);
}

export function toldOfSuccess(outcome: Outcome): boolean {
  if (!isDifference(outcome)) return outcome.customer.every(({ got }) => got === 'success');
  return outcome.requests.every(({ got }) => got === 'success');
}

/** The same for healthy executions that did the same, on whichever machine. */
export function healthyDigest({ outcome, calls }: Execution): string {
  if (!isDifference(outcome)) return outcomeId(outcome);
  const entries = calls.filter(({ parent }) => parent === null);
  const replies = new Set(
    entries.map(({ to, operation, result }) => `${to} ${operation} ${result}`),
  );
  return fingerprint([[...replies].sort(), outcome.counts]);
}
