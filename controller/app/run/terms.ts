import type { Coverage } from '../../analysis/judge/coverage';
import { isNotHealed } from '../../analysis/outcome/outcome-id';
import { holdsOf, patienceIn, shortHoldFor } from '../../analysis/search/patience';
import { planId } from '../../analysis/search/plan';
import { toMs } from '../../config/duration';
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
  const unhealed = run.header.retained.length > 0 ? unhealedBefore(run, root) : new Set();
  return (plan) => {
    const decisions = coverage
      .about(plan)
      .map(({ decision }) => decision)
      .filter(({ subject }) => subject.type !== 'harm');
    const wasNotHealed =
      unhealed.has(planId(plan)) ||
      decisions.some(({ subject }) => subject.type === 'essence' && subject.essence.notHealed);

    // A forbidden hang may have been mended by a timeout on that one call.
    const isForbidden = decisions.some(({ answer }) => answer === 'forbid');
    if (!run.header.bound.prune || isForbidden || holdsOf(plan).length === 0)
      return { wasNotHealed };
    const patience = patienceIn(run.executions);
    return { wasNotHealed, shortHold: shortHoldFor(plan, patience, toMs(config.holdLimit)) };
  };
}

/** The ids of the plans that the app did not heal from in the run before. */
function unhealedBefore({ header }: StoredRun, root: string): Set<string> {
  for (const earlier of storedRuns(root)) {
    if (earlier.header.id === header.id) continue;
    const unhealed = [...earlier.executions.values()].filter(({ outcome }) => isNotHealed(outcome));
    return new Set(unhealed.map(({ id }) => id));
  }
  return new Set();
}
