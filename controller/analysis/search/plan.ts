import { FAULTS, parseFault } from '../../../wire/faults';
import type { CallName, PathStep } from '../../model/call';
import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { type Fault, HEALTHY, type Plan } from '../../model/plan';
import { attemptKey } from '../identity/name';

export function callOf({ path }: Fault): PathStep {
  return path[path.length - 1] as PathStep;
}

export const sendsSecond = (kind: string): boolean =>
  parseFault(kind).interference.together === true;

export const forcesOrder = ({ kind }: Pick<Fault, 'kind'>): boolean =>
  sendsSecond(kind) || parseFault(kind).interference.waits === true;

export const testOf = (plan: Plan): string | undefined => plan[0]?.test;

export const inTest = (plan: Plan, test: string | undefined): Plan =>
  plan.map((fault) => ({ ...fault, test }));

export const faultKey = (fault: Fault): string =>
  `${callOf(fault).id} ${fault.kind}${fault.test === undefined ? '' : ` ${fault.test}`}`;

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

/** A plan that ends now one way and now another says little of any other plan. */
export const standsForOthers = (execution: Execution): boolean =>
  isConclusive(execution) && !execution.otherRuns;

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

/** A plan with each call given by its id alone. */
export const faultsById = (plan: Plan): { call: string; kind: string }[] =>
  plan.map((fault) => ({ call: callOf(fault).id, kind: fault.kind }));
