// When a run of the real test may speak for a plan that was only replayed.
import type { Harm } from '../../model/difference';
import type { Execution, Finished } from '../../model/execution';
import { canonical, fingerprint } from '../../model/fingerprint';
import type { Plan } from '../../model/plan';
import { harmOf, outcomeId } from '../outcome/outcome-id';
import { isConclusive, planId, standsForOthers } from '../search/plan';

/** One in so many screened plans gets the real test all the same. */
const ONE_IN = 10;

/** A plan that does any other harm is rare, and its evidence should be the test's own. */
const MILD: (Harm | undefined)[] = [undefined, 'internal-only', 'clean-failure', 'wrong-reply'];

export function mayBeScreened({ execution, repeats = [] }: Finished): boolean {
  return (
    isConclusive(execution) &&
    MILD.includes(harmOf(execution.outcome)) &&
    repeats.every((again) => agreesWith(again.execution, execution))
  );
}

export const agreesWith = (one: Execution, other: Execution): boolean =>
  outcomeId(one.outcome) === outcomeId(other.outcome) &&
  canonical([one.test.result, one.test.failedChecks]) ===
    canonical([other.test.result, other.test.failedChecks]);

export const isInSample = (plan: Plan, seed: number): boolean =>
  parseInt(fingerprint([seed, planId(plan)]), 16) % ONE_IN === 0;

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
