import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import type { Audited, PrunedPlan } from '../../model/plan';
import { harmOf } from '../outcome/outcome-id';
import { isHold, timeToGiveUp } from './patience';
import { behaviourOf } from './reduction';
import { showsNoMore } from './sampling';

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
  // Two tests differ in their other calls, and in what they assert.
  if (reason === 'shared') return harmOf(audited.outcome) === harmOf(standIn.outcome);
  // An earlier release's audit may name a rule that sampling has replaced.
  if (reason !== 'alike' && reason !== 'hidden') return showsNoMore(audited, standIn);
  // A hidden fault changes the calls inside its service, by definition.
  const promised = (execution: Execution): string =>
    behaviourOf(reason === 'hidden' ? { ...execution, calls: [] } : execution);
  return promised(audited) === promised(standIn);
}
