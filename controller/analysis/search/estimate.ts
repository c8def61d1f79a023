// How long plans will take on one stack.
import type { Execution } from '../../model/execution';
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
import { callOf, sendsSecond } from './plan';
import { BY_RISK } from './wave';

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

/** A race is run in both orders, and held at several calls. */
const RUNS_OF_RACE = 6;

/** A test mostly stops at the request that fails, so an early request's plans are quicker. */
export function expectedMs(plan: Plan, { calls, durationMs }: Execution): number {
  if (plan.some(({ kind }) => sendsSecond(kind))) return RUNS_OF_RACE * durationMs;
  const entries = calls.filter(({ parent }) => parent === null);
  const at = entries.findIndex(({ id }) => id === plan.at(-1)?.path[0]?.id);
  return at < 0 ? durationMs : (durationMs * (at + 2)) / (entries.length + 1);
}

/** The healthy runs count as so many plans that took just as long as expected, so that one slow plan sways little. */
const weightOfHealthy = (waiting: number): number => 3 + Math.min(waiting / 20, 50);

/**
 * How much longer than expected the plans have taken, with their repeats and their checks. The latest
 * alone would mislead, because the quick plans of a request that share a checkpoint come in long runs.
 */
export class PlanTimes {
  private readonly timed = { plans: 0, ms: 0, expectedMs: 0 };
  private count = 0;
  private waiting = 0;

  /** `waiting` is how many plans have yet to start. */
  add(plan: Plan, { ms, expectedMs }: { ms: number; expectedMs: number }, waiting: number): void {
    const [gravest, grave] = BY_RISK;
    this.waiting = waiting;
    // The gravest plans of a long search crash services and lose mail, as few of the rest will.
    if (holdsOf(plan).length > 0 || (++this.count <= gravest && waiting > grave)) return;
    this.timed.plans++;
    this.timed.ms += ms;
    this.timed.expectedMs += expectedMs;
  }

  get factor(): number {
    const { plans, ms, expectedMs } = this.timed;
    const weight = plans / (plans + weightOfHealthy(this.waiting));
    return expectedMs > 0 ? 1 - weight + (weight * ms) / expectedMs : 1;
  }
}
