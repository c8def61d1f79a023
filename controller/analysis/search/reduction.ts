// The two heuristics that let one execution stand for other plans. docs/search.md says when
// each is wrong.
import { parseFault } from '../../../wire/faults';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import { type Fault, HEALTHY, type Plan } from '../../model/plan';
import { CallTree } from '../identity/path';
import { callOf, planId, standsForOthers } from './plan';

const seenByCaller = ({ id, result, replyDigest }: Call): string =>
  `${id} ${result} ${replyDigest}`;

/** The calls, replies and effects of an execution, apart from the faulted calls' own results. */
export function behaviourOf({ calls, outcome, test }: Execution): string {
  const replies = calls.map((call) => (call.fault ? call.id : seenByCaller(call))).sort();
  return fingerprint([replies, outcome, test.result, test.failedChecks]);
}

/** Equal for the fault kinds that the app handled alike at one call. */
export function handlingOf(execution: Execution, call: Call, kind: string): string {
  if (!standsForOthers(execution)) return kind;
  const { deliveries } = parseFault(kind).interference;
  // What a write did may be hidden from every observation and still matter to a later call.
  return `${behaviourOf(execution)} ${call.write ? deliveries : ''}`;
}

/** Faults that one service keeps from its caller, within a plan that has others outside it. */
export interface Hidden {
  /** The call into that service. */
  boundary: string;
  inside: Plan;
  outside: Plan;
}

export function findHidden(plan: Plan, executions: ReadonlyMap<string, Execution>): Hidden | null {
  const healthy = executions.get(HEALTHY);
  const boundaries = new Map(
    plan.flatMap(({ path }) => path.slice(0, -1)).map((step) => [step.id, step]),
  );
  for (const { id: boundary, to: service } of boundaries.values()) {
    const isInside = (fault: Fault): boolean =>
      callOf(fault).id !== boundary && fault.path.some(({ id }) => id === boundary);
    const inside = plan.filter(isInside);
    const outside = plan.filter((fault) => !isInside(fault));
    if (outside.length === 0 || outside.some((fault) => callOf(fault).from === service)) continue;

    const alone = executions.get(planId(inside));
    const rest = executions.get(planId(outside));
    if (!healthy || !alone || !rest || ![alone, rest].every(standsForOthers)) continue;
    // The other faults must leave the service doing what it did when it was seen to hide these.
    const sameWork = beneath(rest, boundary) === beneath(healthy, boundary);
    if (sameWork && behaviourAround(alone, boundary) === behaviourAround(healthy, boundary)) {
      return { boundary, inside, outside };
    }
  }
  return null;
}

function beneath({ calls }: Execution, boundary: string): string {
  return fingerprint(new CallTree(calls).descendantsOf(boundary).map(seenByCaller).sort());
}

function behaviourAround(execution: Execution, boundary: string): string {
  const inner = new Set(new CallTree(execution.calls).descendantsOf(boundary));
  return behaviourOf({ ...execution, calls: execution.calls.filter((call) => !inner.has(call)) });
}
