import type { Execution } from '../execution/execution';
import { fingerprint } from '../fingerprint';
import type { CallPath, PathStep } from '../identity/name';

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
