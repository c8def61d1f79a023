// How long plans will take on one stack.
import { groupBy } from '../../model/group';
import type { Fault, Plan } from '../../model/plan';
import {
  type CallerPatience,
  edgeOf,
  glanceMs,
  holdsOf,
  mayBeSpared,
  type PatienceByEdge,
} from './patience';
import { callOf, testOf } from './plan';

export interface Pace {
  /** Of a plan that holds no call, with its repeats and its share of the healing checks. */
  durationOf(plan: Plan): number;
  patience: PatienceByEdge;
  holdLimitMs: number;
  learnsPatience: boolean;
}

export function estimateMs(plans: Plan[], pace: Pace): number {
  const timeOf = (some: Plan[]): number =>
    some.reduce((sum, plan) => sum + pace.durationOf(plan), 0);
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
  const patience = pace.patience.get(edge) ?? likeOthers(pace.patience);
  const { gaveUpAfterMs, wasCut } = patience;
  if (gaveUpAfterMs !== undefined && !wasCut) return plans.map(() => gaveUpAfterMs);
  if (!learnsPatience) return plans.map(() => holdLimitMs);

  const call = callOf(holdsOf(plans[0]).at(-1) as Fault);
  const first = wasCut ? [] : [holdLimitMs];
  if (mayBeSpared(call, { ...patience, wasCut: true })) return first;
  return [...first, ...plans.slice(first.length).map(() => glanceMs(holdLimitMs))];
}

/** An untimed caller is taken to give up as the others do, and never to unless all of them have. */
function likeOthers(known: PatienceByEdge): CallerPatience {
  const waits = [...known.values()].map(({ gaveUpAfterMs }) => gaveUpAfterMs ?? Infinity);
  const longestMs = Math.max(...waits);
  return Number.isFinite(longestMs) ? { gaveUpAfterMs: longestMs } : {};
}

/** The first plans are the gravest, and run more often than the rest will. */
const MOST_REMEMBERED = 24;
/** With fewer plans than this, the healthy run is the better guide. */
const FEWEST_TIMED = 3;

/** How long each test's latest plans took, all told. A test often fails sooner or later than it passes. */
export class PlanTimes {
  private readonly byTest = new Map<string | undefined, number[]>();

  add(plan: Plan, ms: number): void {
    if (holdsOf(plan).length > 0) return;
    const earlier = this.byTest.get(testOf(plan)) ?? [];
    this.byTest.set(testOf(plan), [...earlier, ms].slice(-MOST_REMEMBERED));
  }

  meanFor(plan: Plan): number | undefined {
    const times = this.byTest.get(testOf(plan)) ?? [];
    if (times.length < FEWEST_TIMED) return undefined;
    return times.reduce((sum, ms) => sum + ms, 0) / times.length;
  }
}
