// Which faults a decision is about.
import { parseFault } from '../../../wire/faults';
import type { PathStep } from '../../model/call';
import type { FaultScope, Rule } from '../../model/decision';
import { canonical } from '../../model/fingerprint';
import type { Fault, Plan } from '../../model/plan';
import { shapeKey } from '../identity/name';
import { fitsOperation } from '../search/bound';
import { callOf } from '../search/plan';

export function fitsRule(rule: Rule, plan: Plan): boolean {
  return (
    plan.length > 0 &&
    plan.length <= rule.maxFaults &&
    plan.every((fault) => fitsFault(rule, fault))
  );
}

/** A kind selects itself, and with no code, itself with any code. */
export function fitsFault(filter: FaultScope, fault: Fault): boolean {
  const call = callOf(fault);
  const { definition, phase } = parseFault(fault.kind);
  return (
    (filter.service ?? call.to) === call.to &&
    (filter.phase ?? phase) === phase &&
    (filter.operation === undefined || fitsOperation(filter.operation, call)) &&
    (filter.kinds?.some((kind) => kind === fault.kind || kind === definition.name) ?? true)
  );
}

/**
 * Equal for the same faults in any test. Which of a test's entry requests of one kind they land
 * under changes with every test that is added, so only the kind counts.
 */
export const caseKey = (plan: Plan): string => canonical(plan.map(keyOfFault).sort());

function keyOfFault({ kind, path }: Fault): string {
  const keyOfStep = (step: PathStep, depth: number): unknown =>
    depth === 0 && path.length > 1
      ? shapeKey(step)
      : [shapeKey(step), step.discriminator, step.occurrence];
  return canonical([kind, path.map(keyOfStep)]);
}
