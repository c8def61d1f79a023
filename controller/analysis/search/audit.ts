import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import type { Audited, PrunedPlan } from '../../model/plan';
import { harmOf } from '../outcome/outcome-id';
import { endsAlike } from './held-like-cut';
import { isHold, timeToGiveUp } from './patience';
import { behaviourOf } from './reduction';

/** The same seed picks the same plans. */
export function sampleForAudit(pruned: PrunedPlan[], count: number, seed: number): PrunedPlan[] {
  return pruned
    .map((plan) => ({ plan, draw: fingerprint([seed, plan.id]) }))
    .sort((a, b) => compare(a.draw, b.draw))
    .slice(0, count)
    .map(({ plan }) => plan);
}

/** Whether a pruned plan, once run, did what its stand-in promised. */
export function matchesStandIn(
  { reason }: Audited,
  audited: Execution,
  standIn: Execution,
  healthy?: Execution,
): boolean {
  if (reason === 'no-timeout') {
    const held = audited.calls.filter(({ fault }) => fault && isHold(fault));
    return held.some((call) => !timeToGiveUp(call, audited, healthy));
  }
  if (reason === 'like-cut' || reason === 'rolled-back') return endsAlike(audited, standIn);
  // Two tests differ in their other calls, and in what they assert.
  if (reason === 'shared') return harmOf(audited.outcome) === harmOf(standIn.outcome);
  // A hidden fault changes the calls inside its service, by definition.
  const promised = (execution: Execution): string =>
    behaviourOf(reason === 'hidden' ? { ...execution, calls: [] } : execution);
  return promised(audited) === promised(standIn);
}
