// Inside a transaction, a cut after a statement leaves what a cut before it leaves: the server rolls
// back, and the caller sees the same broken connection.
import { replyLost } from '../../../wire/faults/reply-lost';
import { reset } from '../../../wire/faults/reset';
import type { Call } from '../../model/call';
import type { Bound, Plan, PrunedPlan } from '../../model/plan';
import { callOf, planId } from './plan';

/** The pending plans that lose the reply to such a statement. `reset` stands for each. */
export function lostRepliesRolledBack(
  pending: Plan[],
  healthyCallsOf: (test?: string) => Call[],
  { byDefault, prune, maxFaults }: Bound,
): PrunedPlan[] {
  // A fault that the user has named is tried wherever it can be.
  if (!byDefault || !prune || maxFaults !== 1) return [];
  return pending.flatMap((plan): PrunedPlan[] => {
    const [fault] = plan;
    if (fault?.kind !== replyLost.name) return [];
    const call = healthyCallsOf(fault.test).find(({ id }) => id === callOf(fault).id);
    if (!call?.uncommitted) return [];
    const standIn = planId([{ ...fault, kind: reset.name }]);
    return [{ id: planId(plan), plan, standIn, reason: 'rolled-back' }];
  });
}
