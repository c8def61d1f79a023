import type { Execution } from '../../model/execution';
import type { Bound, Plan, PrunedPlan } from '../../model/plan';
import { holdsThatWouldHang } from './patience';
import { planId } from './plan';

/** The pending holds whose wait would teach nothing more. */
export function sparedHolds(
  pending: Plan[],
  executions: ReadonlyMap<string, Execution>,
  { prune, shard }: Bound,
  retained: Plan[],
): PrunedPlan[] {
  // What another shard learns could make these plans due after all, once the shards are merged.
  if (!prune || shard) return [];
  const kept = new Set(retained.map(planId));
  const searched = pending.filter((plan) => !kept.has(planId(plan)));
  return holdsThatWouldHang(searched, executions);
}
