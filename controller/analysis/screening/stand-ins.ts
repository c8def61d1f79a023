// When a run of the real test may speak for a plan that was only replayed.
import type { Execution, Finished } from '../../model/execution';
import { canonical, fingerprint } from '../../model/fingerprint';
import type { Plan } from '../../model/plan';
import { essenceOf, harmOf, outcomeId } from '../outcome/outcome-id';
import { callOf, isConclusive, planId, standsForOthers } from '../search/plan';

/** The real test runs all the same for about `size` of a test's screened plans, within these shares. */
const SAMPLE = { size: 8, mostShare: 1 / 10, leastShare: 1 / 40 };

export function mayBeScreened({ execution, repeats = [] }: Finished): boolean {
  return (
    isConclusive(execution) && repeats.every((again) => agreesWith(again.execution, execution))
  );
}

/** Equal for outcomes that differ only in records which no reply or call shows, and so no test meets. */
export const shownId = ({ outcome }: Execution): string =>
  fingerprint({ ...essenceOf(outcome), internal: undefined });

export const agreesWith = (one: Execution, other: Execution): boolean =>
  shownId(one) === shownId(other) &&
  canonical([one.test.result, one.test.failedChecks]) ===
    canonical([other.test.result, other.test.failedChecks]);

/** A replay that did the same harm as the test is as good as a second run of the plan. */
export const bearsOut = (replayed: Execution, real: Execution): boolean =>
  isConclusive(replayed) &&
  harmOf(real.outcome) !== undefined &&
  outcomeId(replayed.outcome) === outcomeId(real.outcome);

/** `plans` is how many of its test's plans may be screened. */
export function isInSample(plan: Plan, plans: number, seed: number): boolean {
  const share = Math.min(SAMPLE.mostShare, Math.max(SAMPLE.leastShare, SAMPLE.size / plans));
  return parseInt(fingerprint([seed, planId(plan)]), 16) % Math.round(1 / share) === 0;
}

/** An app that remembers an earlier try of a request may skip a write, and so hide what it leaves behind. */
export function wroteAsHealthy({ plan, calls }: Execution, healthy: Execution): boolean {
  const made = new Set(calls.map(({ id }) => id));
  return plan.every((fault) => {
    const faulted = healthy.calls.find(({ id }) => id === callOf(fault).id);
    return healthy.calls.every(
      ({ id, parent, write, endMs }) =>
        !write || parent !== faulted?.parent || endMs > faulted.startMs || made.has(id),
    );
  });
}

/** It is judged as its stand-in is, and keeps the calls and the outcome of its own replay. */
export function screenedAs({ execution, evidence }: Finished, standIn: Execution): Finished {
  const test = { ...standIn.test, durationMs: execution.test.durationMs };
  return { execution: { ...execution, test, standIn: standIn.id }, evidence };
}

/** The screened plans whose stand-in has since been redone with another ending, or has proved flaky. */
export function withoutStandIn(executions: ReadonlyMap<string, Execution>): Plan[] {
  return [...executions.values()].flatMap((execution) => {
    if (execution.standIn === undefined || !isConclusive(execution)) return [];
    const standIn = executions.get(execution.standIn);
    return standIn && standsForOthers(standIn) && agreesWith(standIn, execution)
      ? []
      : [execution.plan];
  });
}
