// How long plans will take on one stack.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Fault, Plan } from '../../model/plan';
import { edgeOf, glanceMs, holdsOf, mayBeSpared, type PatienceByEdge } from './patience';
import { callOf } from './plan';

/** For the healing checks and the repeats. */
const EXTRA_RUNS = 1.15;

/** With fewer faulted executions than this, the healthy one is the better guide. */
const LEAST_SAMPLES = 3;

export interface Pace {
  /** Of an execution that holds no call. */
  durationOf(plan: Plan): number;
  /** A caller that is not among these is taken never to give up. */
  patience: PatienceByEdge;
  holdLimitMs: number;
  learnsPatience: boolean;
}

export function estimateMs(plans: Plan[], pace: Pace): number {
  const timeOf = (some: Plan[]): number =>
    some.reduce((sum, plan) => sum + EXTRA_RUNS * pace.durationOf(plan), 0);
  const byEdge = groupBy(plans, (plan) => {
    const hold = holdsOf(plan).at(-1);
    return hold && edgeOf(callOf(hold));
  });

  let total = 0;
  for (const [edge, held] of byEdge) {
    if (edge === undefined) {
      total += timeOf(held);
      continue;
    }
    const waits = waitsOf(held, edge, pace);
    total += timeOf(held.slice(0, waits.length)) + waits.reduce((sum, ms) => sum + ms, 0);
  }
  return Math.round(total);
}

/** How long each plan that holds a call on one edge will wait, without those that will be pruned. */
function waitsOf(plans: [Plan, ...Plan[]], edge: string, pace: Pace): number[] {
  const { holdLimitMs, learnsPatience } = pace;
  const patience = pace.patience.get(edge) ?? {};
  const { gaveUpAfterMs, wasCut } = patience;
  if (gaveUpAfterMs !== undefined && !wasCut) return plans.map(() => gaveUpAfterMs);
  if (!learnsPatience) return plans.map(() => holdLimitMs);

  const call = callOf(holdsOf(plans[0]).at(-1) as Fault);
  const first = wasCut ? [] : [holdLimitMs];
  if (mayBeSpared(call, { ...patience, wasCut: true })) return first;
  return [...first, ...plans.slice(first.length).map(() => glanceMs(holdLimitMs))];
}

/** A test often takes longer to fail than to pass. Undefined while there are too few to tell. */
export function meanDurationOf(executions: Iterable<Execution>): number | undefined {
  const samples = [...executions].filter(({ plan }) => plan.length > 0 && !holdsOf(plan)[0]);
  if (samples.length < LEAST_SAMPLES) return undefined;
  return samples.reduce((sum, { durationMs }) => sum + durationMs, 0) / samples.length;
}
