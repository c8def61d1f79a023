import { parseFault } from '../../../wire/faults';
import type { FaultScope, Rule } from '../../model/decision';
import type { Fault, Plan } from '../../model/plan';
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
