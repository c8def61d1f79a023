// Inside a transaction, a cut after a statement leaves what a cut before it leaves: the server rolls
// back, and the caller sees the same broken connection.
import { replyLost } from '../../../wire/faults/reply-lost';
import { reset } from '../../../wire/faults/reset';
import type { Execution } from '../../model/execution';
import type { Plan, PrunedPlan } from '../../model/plan';
import { callOf, isConclusive, planId } from './plan';

/** The pending plans that lose the reply to a statement whose `reset` is tried too. */
export function lostRepliesRolledBack(
  pending: Plan[],
  executions: ReadonlyMap<string, Execution>,
): PrunedPlan[] {
  const healthy = [...executions.values()].filter(({ plan }) => plan.length === 0);
  const isUncommitted = (id: string, test?: string): boolean =>
    healthy.some(
      ({ testName, calls }) =>
        testName === test && calls.some((call) => call.id === id && call.uncommitted),
    );
  const pendingIds = new Set(pending.map(planId));

  return pending.flatMap((plan): PrunedPlan[] => {
    const [fault, ...others] = plan;
    if (fault?.kind !== replyLost.name || others.length > 0) return [];
    if (!isUncommitted(callOf(fault).id, fault.test)) return [];
    const standIn = planId([{ ...fault, kind: reset.name }]);
    const cut = executions.get(standIn);
    const isTried = cut ? isConclusive(cut) : pendingIds.has(standIn);
    return isTried ? [{ id: planId(plan), plan, standIn, reason: 'rolled-back' }] : [];
  });
}
