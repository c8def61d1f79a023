// Whether each caller ever gives up on each dependency. Finding that out can take the whole hold
// limit, so it is done once, and spares the later plans that would hold a call between the two.
import type { Attribution, CallShape } from '../../../wire/call';
import { FAULTS, parseFault } from '../../../wire/faults';
import { error } from '../../../wire/faults/error';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { type Fault, HEALTHY, type Plan, type PrunedPlan } from '../../model/plan';
import type { ShortHold, WaitingCaller } from '../../model/recording';
import { attemptKey, shapeKey } from '../identity/name';
import { harmOf } from '../outcome/outcome-id';
import { callOf, isConclusive, planId } from './plan';

/** What a caller does this soon after a call has begun, or this near its end, is no reaction to a wait. */
const REACTION_MS = 100;

const SURE_TIES: Attribution[] = ['header', 'trace', 'value'];

/** What the held calls from one caller to one dependency have shown. */
export interface CallerPatience {
  /** The longest wait after which it gave up. Absent if it never did. */
  gaveUpAfterMs?: number;
  /** A call stayed open until Heckler cut it. */
  wasCut?: boolean;
  /** The test, too, waited for such a call until it was cut. */
  testWaited?: boolean;
  /** An execution in which such a call did harm, and so tells the user of the missing timeout. */
  harmedIn?: string;
}

/** By `edgeOf`. */
export type PatienceByEdge = ReadonlyMap<string, CallerPatience>;

export const edgeOf = ({ from, to, protocol }: CallShape): string => `${from} ${to} ${protocol}`;

export function isHold(kind: string): boolean {
  const { answer, kills } = parseFault(kind).interference;
  return answer.type === 'silence' && !kills;
}

export const holdsOf = (plan: Plan): Fault[] => plan.filter(({ kind }) => isHold(kind));

export function patienceIn(executions: ReadonlyMap<string, Execution>): PatienceByEdge {
  const healthy = executions.get(HEALTHY);
  const byEdge = new Map<string, CallerPatience>();
  for (const execution of executions.values()) {
    if (holdsOf(execution.plan).length === 0 || !isConclusive(execution)) continue;
    for (const call of execution.calls.filter(({ fault }) => fault && isHold(fault))) {
      const patience = byEdge.get(edgeOf(call)) ?? {};
      byEdge.set(edgeOf(call), withLesson(patience, call, execution, healthy));
    }
  }
  return byEdge;
}

function withLesson(
  known: CallerPatience,
  call: Call,
  execution: Execution,
  healthy: Execution | undefined,
): CallerPatience {
  const patience = { ...known };
  const gaveUpAfterMs = timeToGiveUp(call, execution, healthy);
  if (gaveUpAfterMs !== undefined)
    patience.gaveUpAfterMs = Math.max(gaveUpAfterMs, known.gaveUpAfterMs ?? 0);
  if (call.ending !== 'hold-limit') return patience;

  patience.wasCut = true;
  if (gaveUpAfterMs !== undefined) return patience;
  if (!call.outlivedTest && isAwaitedByTest(call, execution)) patience.testWaited = true;
  if (callsBeside(call, execution).length > 0) return patience;
  if (execution.test.result !== 'passed' || harmOf(execution.outcome))
    patience.harmedIn ??= execution.id;
  return patience;
}

/**
 * A client may give up and leave its connection open. Then its service answers, tries again, or takes
 * a step that is surely its own. Any other call may be a timer's, put down to the waiting request.
 */
export function timeToGiveUp(
  call: Call,
  execution: Execution,
  healthy: Execution | undefined,
): number | undefined {
  if (call.ending === 'abandoned' || call.ending === 'reset') return call.endMs - call.startMs;
  const isOwnStep = (step: Call): boolean =>
    attemptKey(step) === attemptKey(call) ||
    SURE_TIES.includes(step.attribution) ||
    (healthy?.calls.some(({ id }) => id === step.id) ?? false);
  const moves = callsBeside(call, execution)
    .filter(isOwnStep)
    .map(({ startMs }) => startMs);
  const parent = execution.calls.find(({ id }) => id === call.parent);
  if (parent?.ending === 'replied' && isWhileHeld(parent.endMs, call)) moves.push(parent.endMs);
  return moves.length > 0 ? Math.min(...moves) - call.startMs : undefined;
}

/** The calls that its request seems to have begun while it was held. Any of them may be a fallback. */
export const callsBeside = (held: Call, { calls }: Execution): Call[] =>
  calls.filter(
    ({ parent, from, startMs }) =>
      parent === held.parent && from === held.from && isWhileHeld(startMs, held),
  );

const isWhileHeld = (ms: number, { startMs, endMs }: Call): boolean =>
  ms > startMs + REACTION_MS && ms < endMs - REACTION_MS;

/** Whether every request above the call was still open when it was cut. */
function isAwaitedByTest(call: Call, execution: Execution): boolean {
  const parent = execution.calls.find(({ id }) => id === call.parent);
  if (!parent) return true;
  return parent.endMs >= call.endMs - REACTION_MS && isAwaitedByTest(parent, execution);
}

/** Long enough for most timeouts, in case this one call has one: 5.5 s of a limit of 30. */
export const glanceMs = (holdLimitMs: number): number =>
  Math.min(holdLimitMs, Math.max(1500, Math.round(holdLimitMs / 6) + 500));

/** Undefined where the plan's holds must last the whole limit. */
export function shortHoldFor(
  plan: Plan,
  byEdge: PatienceByEdge,
  holdLimitMs: number,
): ShortHold | undefined {
  const edges = holdsOf(plan).map((fault) => byEdge.get(edgeOf(callOf(fault))) ?? {});
  if (edges.length === 0 || !edges.every(({ wasCut }) => wasCut)) return undefined;
  const longestWait = Math.max(...edges.map(({ gaveUpAfterMs = 0 }) => gaveUpAfterMs));
  const ms = Math.max(glanceMs(holdLimitMs), Math.round(1.5 * longestWait));
  if (ms >= holdLimitMs) return undefined;
  return { ms, duringTest: edges.every(({ testWaited }) => testWaited) };
}

/** Undefined unless the plan is one hold, on a call that its request waits for when healthy. */
export function waitingCallerOf(plan: Plan, { calls }: Execution): WaitingCaller | undefined {
  const [hold] = holdsOf(plan);
  const call =
    hold && plan.length === 1 ? calls.find(({ id }) => id === callOf(hold).id) : undefined;
  const caller = calls.find(({ id }) => id === call?.parent);
  if (!call || !caller || call.endMs > caller.endMs) return undefined;
  // A call that nobody waits for may end before its request by chance, which then takes its usual time.
  return { id: caller.id, afterMs: 2 * (caller.endMs - caller.startMs) + 5 * REACTION_MS };
}

/** Whether plans that hold this call may be pruned, once the user has been shown one that hangs. */
export const mayBeSpared = (call: CallShape, { wasCut, gaveUpAfterMs }: CallerPatience): boolean =>
  wasCut === true && gaveUpAfterMs === undefined && !traitsOf(call.protocol).timeoutsByCall;

/** The plan with its last fault, a hold, replaced by the cut in which a hold ends. */
function cutInstead(plan: Plan): Plan {
  const last = plan.at(-1) as Fault;
  const { deliveries } = parseFault(last.kind).interference;
  const cut = FAULTS.find((fault) => {
    const other = fault.interference();
    return other.answer.type === 'cut' && other.deliveries === deliveries;
  });
  return [...plan.slice(0, -1), { ...last, kind: cut?.name ?? last.kind }];
}

/** Equal for the holds that leave one kind of request waiting for one dependency, in any test. */
const waitOf = (hold: Fault): string =>
  `${edgeOf(callOf(hold))} ${shapeKey(hold.path[0] ?? callOf(hold))}`;

/**
 * To a caller that never gives up, a hold is a hang and then a cut. One execution shows the hang of
 * each request, and another what a failure of this very call does.
 */
export function holdsThatWouldHang(
  pending: Plan[],
  executions: ReadonlyMap<string, Execution>,
): PrunedPlan[] {
  const byEdge = patienceIn(executions);
  const held = new Set([...executions.values()].flatMap(({ plan }) => holdsOf(plan).map(waitOf)));
  return pending.flatMap((plan): PrunedPlan[] => {
    const last = plan.at(-1);
    if (!last || !isHold(last.kind)) return [];
    const patience = byEdge.get(edgeOf(callOf(last))) ?? {};
    if (!patience.harmedIn || !mayBeSpared(callOf(last), patience)) return [];
    const isFirstOfRequest = !held.has(waitOf(last));
    held.add(waitOf(last));
    if (isFirstOfRequest) return [];
    const failures = [cutInstead(plan), plan.with(-1, { ...last, kind: error.name })];
    if (!failures.flatMap((other) => executions.get(planId(other)) ?? []).some(isConclusive))
      return [];
    return [{ id: planId(plan), plan, standIn: patience.harmedIn, reason: 'no-timeout' }];
  });
}
