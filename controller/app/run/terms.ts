import type { Coverage } from '../../analysis/judge/coverage';
import { harmOf, isNotHealed } from '../../analysis/outcome/outcome-id';
import { holdsOf, patienceIn, shortHoldFor, waitingCallerOf } from '../../analysis/search/patience';
import { planId, testOf } from '../../analysis/search/plan';
import { ownHealthy } from '../../analysis/suite/healthy';
import { toMs } from '../../config/duration';
import type { Execution } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Context } from '../../runtime/context';
import type { ExecutionTerms } from '../../runtime/executor';
import { type StoredRun, storedRuns } from '../../store/runs';

export type TermsFor = (plan: Plan) => ExecutionTerms;

/** How each plan is to be run, given this run so far, the decisions, and the run before. */
export function learnedTerms(
  run: StoredRun,
  coverage: Coverage,
  { root, config }: Context,
): TermsFor {
  const before = outcomesBefore(run, root);
  return (plan) => {
    const decisions = coverage
      .about(plan)
      .map(({ decision }) => decision)
      .filter(({ subject }) => subject.type !== 'harm');
    const earlier = before.get(planId(plan));
    const wasNotHealed =
      (earlier !== undefined && isNotHealed(earlier)) ||
      decisions.some(({ subject }) => subject.type === 'essence' && subject.essence.notHealed);

    // A forbidden hang may have been mended by a timeout on that one call.
    const isForbidden = decisions.some(({ answer }) => answer === 'forbid');
    if (!run.header.bound.prune) return { wasNotHealed, triesEveryPoint: true };
    if (isForbidden || holdsOf(plan).length === 0) return { wasNotHealed };
    const patience = patienceIn(run.executions);
    const healthy = ownHealthy(run.header, { testName: testOf(plan) }) ?? run.healthy;
    return {
      wasNotHealed,
      shortHold: shortHoldFor(plan, patience, toMs(config.holdLimit)),
      caller: waitingCallerOf(plan, healthy),
    };
  };
}

/** The ids of the retained cases that are allowed, or that were clean failures in the run before. */
export function mildCases(run: StoredRun, coverage: Coverage, root: string): Set<string> {
  const before = outcomesBefore(run, root);
  const isMild = (plan: Plan): boolean => {
    const own = coverage.about(plan).filter(({ cases }) => cases.has(planId(plan)));
    if (own.length > 0) return own.every(({ decision }) => decision.answer === 'allow');
    const earlier = before.get(planId(plan));
    return earlier !== undefined && harmOf(earlier) === 'clean-failure';
  };
  return new Set(run.header.retained.flatMap(({ plan }) => (isMild(plan) ? planId(plan) : [])));
}

/** By the id of each plan. Only a run with retained cases needs them. */
function outcomesBefore({ header }: StoredRun, root: string): Map<string, Execution['outcome']> {
  for (const earlier of header.retained.length > 0 ? storedRuns(root) : []) {
    if (earlier.header.id === header.id) continue;
    return new Map([...earlier.executions].map(([id, { outcome }]) => [id, outcome]));
  }
  return new Map();
}
