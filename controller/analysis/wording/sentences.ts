// The one wording of each fault, plan and bound, for the terminal, the page and agents alike.
import type { CallShape } from '../../../wire/call';
import { parseFault } from '../../../wire/faults';
import { traitsOf } from '../../../wire/protocols';
import type { CallName, PathStep } from '../../model/call';
import type { FaultScope } from '../../model/decision';
import { groupBy } from '../../model/group';
import type { Bound, Fault, Plan, BoundPart } from '../../model/plan';
import type { ControlsResult } from '../../model/result/decision';
import { labelOf } from '../identity/name';
import { routeOf } from '../identity/route';
import { callOf } from '../search/plan';
import { plainContent } from './plain';
import { listOf } from './quantities';

/** `tickets → pay POST /charges` */
export const callPhrase = (call: CallName): string => `${call.from} → ${call.to} ${labelOf(call)}`;

/** `tickets → pay POST /charges [reply-lost]` */
export const planPhrase = (plan: Plan): string =>
  plan.map((fault) => `${callPhrase(callOf(fault))} [${fault.kind}]`).join(' + ');

/** An ORM's statement loses its list of columns. */
export const briefOperation = ({ protocol, operation }: CallShape): string =>
  traitsOf(protocol).statements?.shorten(operation) ?? operation;

function briefly(call: PathStep): string {
  const route =
    call.protocol === 'http' && routeOf(call.operation, { ...call.hint, ...call.discriminator });
  if (route) return labelOf({ ...call, operation: route, discriminator: {} });
  const { discriminator: whole, protocol } = call;
  const discriminator = traitsOf(protocol).identity ? whole : plainContent(whole);
  return labelOf({ ...call, operation: briefOperation(call), discriminator });
}

export const briefCallPhrase = (call: CallName): string =>
  `${call.from} → ${call.to} ${briefly(call)}`;

export const briefPlanPhrase = (plan: Plan): string =>
  plan.map((fault) => `${briefCallPhrase(callOf(fault))} [${fault.kind}]`).join(' + ');

/** `namesRequest` is for a call that other requests make too. */
function subjectOf(fault: Fault, namesRequest = false): string {
  const call = callOf(fault);
  if (fault.path.length === 1) return `the customer's request (${briefly(call)})`;
  const repeated = fault.path.slice(0, -1).findLast(({ occurrence }) => occurrence > 1);
  const above = repeated ?? (namesRequest ? fault.path[0] : undefined);
  return `the call from ${call.from} to ${call.to} (${briefly(call)}${above ? `, within ${briefly(above)}` : ''})`;
}

function descriptionOf(fault: Fault): string {
  const { protocol, operation } = callOf(fault);
  const { definition, description } = parseFault(fault.kind);
  const isDelivery = traitsOf(protocol).deliveries?.test(operation);
  return (isDelivery && definition.onDelivery) || description;
}

/** Completes "when ...". */
export const planClause = (plan: Plan): string =>
  listOf(plan.map((fault) => `${subjectOf(fault)} ${descriptionOf(fault)}`));

/** One clause for all the single faults at a call, and one for each larger plan. */
export function planClauses(plans: Plan[]): string[] {
  const groups = groupBy(plans, (plan) =>
    plan.length === 1 && plan[0] ? callOf(plan[0]).id : plan,
  );
  const clauseOf = (group: [Plan, ...Plan[]], namesRequest: boolean): string => {
    const [fault, further] = group[0];
    if (!fault || further) return planClause(group[0]);
    // Several tests may have had the same fault at this call.
    const ways = new Set(group.flat().map(descriptionOf));
    return `${subjectOf(fault, namesRequest)} ${listOf([...ways], 'or')}`;
  };
  const uses = groupBy(groups.values(), (group) => clauseOf(group, false));
  return [...uses.values()].flatMap((alike) =>
    alike.map((group) => clauseOf(group, alike.length > 1)),
  );
}

export function ruleClause(rule: FaultScope & { maxFaults?: number }): string {
  const { service, operation, phase, kinds, maxFaults = 1 } = rule;
  const faults = maxFaults === 1 ? 'any fault' : `any ${maxFaults} faults or fewer`;
  return [
    `${faults}${kinds ? ` (${listOf(kinds, 'or')})` : ''} ${maxFaults === 1 ? 'lands' : 'land'} on a call`,
    service && `to ${service}`,
    operation && `like ${operation}`,
    phase && `${phase} the work is done`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `reached` is what the bound comes to on this app's calls, where that is known. */
export function boundSentence(bound: Bound, reached: BoundPart[] = []): string {
  const { byDefault, maxFaults, prune, services, operations, shard } = bound;
  const depth =
    maxFaults === 'all'
      ? 'any number of faults'
      : maxFaults === 1
        ? 'one fault'
        : `up to ${maxFaults} faults`;
  const kindPhrase = (text: string): string => {
    const only = byDefault && parseFault(text).definition.byDefault?.only;
    return only ? `${text} for ${only}` : text;
  };
  const parts = (reached.length > 0 ? reached : [bound]).map(
    ({ faults, protocols }) =>
      `(${faults.map(kindPhrase).join(', ')}) on ${listOf(protocols)} calls`,
  );
  return `${[
    `${depth} at a time ${parts.join(', ')}`,
    services.length > 0 && `only from or to ${listOf(services, 'or')}`,
    operations.length > 0 && `only ${listOf(operations, 'or')}`,
    maxFaults !== 1 && prune && 'with pruning',
    shard && `shard ${shard.index} of ${shard.count} only`,
  ]
    .filter(Boolean)
    .join(', ')}`;
}

export function controlsSentence({
  offered,
  total,
  rejected,
  exempt,
  waived,
  survived,
}: ControlsResult): string {
  if (!offered) return 'none, because the test gives Heckler no checks to control.';
  return `${total} tried, ${rejected} rejected, ${exempt} exempt, ${waived} waived, ${survived} survived.`;
}
