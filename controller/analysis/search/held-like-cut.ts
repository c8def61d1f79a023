// A store's client often has one timeout for all its calls, and then fails each as if it had been
// cut. Once that is seen, one hold for each request is enough, since each takes the whole timeout.
import { traitsOf } from '../../../wire/protocols';
import type { Execution } from '../../model/execution';
import { groupBy, uniqueBy } from '../../model/group';
import { HEALTHY, type Plan, type PrunedPlan } from '../../model/plan';
import { outcomeId } from '../outcome/outcome-id';
import { cutInstead, edgeOf, isHold, timeToGiveUp } from './patience';
import { callOf, planId, standsForOthers } from './plan';

/** So many different calls must have been given up on alike, before the timeout counts as general. */
const FEWEST_OPERATIONS = 3;
/** The longest of those waits, as a multiple of the shortest. */
const SAME_WAIT = 1.5;

type Executions = ReadonlyMap<string, Execution>;

interface HeldPlace {
  edge: string;
  /** The same for the calls that one request makes on that edge. */
  request: string;
  operation: string;
}

/** Undefined unless the plan is one hold, on a protocol whose timeouts belong to the connection. */
export function placeOfHold([fault, ...others]: Plan): HeldPlace | undefined {
  if (!fault || others.length > 0 || !isHold(fault.kind)) return undefined;
  const call = callOf(fault);
  if (traitsOf(call.protocol).timeoutsByCall) return undefined;
  const edge = `${edgeOf(call)} ${fault.kind}`;
  const request = [edge, fault.test, fault.path.at(-2)?.id].join(' ');
  return { edge, request, operation: call.operation };
}

/** Those of one edge's holds that will run, if all goes well. */
export function oneForEachRequest(holds: Plan[]): Plan[] {
  const firsts = uniqueBy(holds, (plan) => placeOfHold(plan)?.request ?? planId(plan));
  return firsts.length >= FEWEST_OPERATIONS ? firsts : holds;
}

export const endsAlike = (one: Execution, other: Execution): boolean =>
  one.test.result === other.test.result && outcomeId(one.outcome) === outcomeId(other.outcome);

export function holdsLikeCuts(pending: Plan[], executions: Executions): PrunedPlan[] {
  const probes = [...executions.values()].flatMap((execution) => {
    const place = placeOfHold(execution.plan);
    return place ? { ...place, execution } : [];
  });
  const byEdge = groupBy(probes, ({ edge }) => edge);
  const byRequest = groupBy(probes, ({ request }) => request);
  const cutOf = (plan: Plan): Execution | undefined => {
    const cut = executions.get(planId(cutInstead(plan)));
    return cut && standsForOthers(cut) ? cut : undefined;
  };
  const endedLikeItsCut = ({ execution }: { execution: Execution }): boolean => {
    const cut = cutOf(execution.plan);
    return cut !== undefined && standsForOthers(execution) && endsAlike(execution, cut);
  };
  const healthy = executions.get(HEALTHY);
  const general = new Set(
    [...byEdge].flatMap(([edge, its]) => (haveOneTimeout(its, healthy) ? edge : [])),
  );

  return pending.flatMap((plan): PrunedPlan[] => {
    const place = placeOfHold(plan);
    if (!place || !general.has(place.edge)) return [];
    const cut = cutOf(plan);
    if (!cut || !byRequest.get(place.request)?.every(endedLikeItsCut)) return [];
    return [{ id: planId(plan), plan, standIn: cut.id, reason: 'like-cut' }];
  });
}

function haveOneTimeout(
  probes: (HeldPlace & { execution: Execution })[],
  healthy: Execution | undefined,
): boolean {
  const waits = probes.map(({ execution }) => {
    const held = execution.calls.find(({ fault }) => fault);
    return (held && timeToGiveUp(held, execution, healthy)) ?? NaN;
  });
  const operations = new Set(probes.map(({ operation }) => operation));
  return (
    operations.size >= FEWEST_OPERATIONS && Math.max(...waits) <= SAME_WAIT * Math.min(...waits)
  );
}
