import { FAULTS } from '../../wire/faults';
import type { Execution } from '../execution/execution';
import { compare, fingerprint } from '../fingerprint';
import { attemptKey, type CallName, type CallPath, type PathStep } from '../identity/name';

export interface Fault {
  /** As `parseFault` reads it. */
  kind: string;
  path: CallPath;
}

export type Plan = Fault[];

export const HEALTHY = 'healthy';

export function callOf({ path }: Fault): PathStep {
  return path[path.length - 1] as PathStep;
}

export const faultKey = (fault: Fault): string => `${callOf(fault).id} ${fault.kind}`;

/** The same for the same faults in any order, in every run. */
export function planId(plan: Plan): string {
  return plan.length === 0 ? HEALTHY : fingerprint(plan.map(faultKey).sort());
}

export function hasFired(fault: Fault, { calls }: Execution): boolean {
  const { id } = callOf(fault);
  return calls.some((call) => call.id === id && call.fault === fault.kind);
}

export function isConclusive(execution: Execution): boolean {
  return (
    execution.troubles.length === 0 && execution.plan.every((fault) => hasFired(fault, execution))
  );
}

/** Orders calls by name, since the order in which concurrent calls start is chance. */
export const callOrder = (call: CallName): string =>
  `${attemptKey(call)} ${String(call.occurrence).padStart(6, '0')} ${call.id}`;

/** Fewest faults first, then by call and by kind. */
export function comparePlans(a: Plan, b: Plan): number {
  const kindOrder = (kind: string): string =>
    FAULTS.findIndex(({ name }) => name === kind.split(':')[0]).toString(36) + kind;
  const order = (plan: Plan): string =>
    plan.map((fault) => `${callOrder(callOf(fault))} ${kindOrder(fault.kind)}`).join();
  return a.length - b.length || compare(order(a), order(b));
}
