// Orders plans so that a search that is stopped early has tried those most likely to do harm.
import { parseFault } from '../../../wire/faults';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { groupBy, uniqueBy } from '../../model/group';
import type { Fault, Plan } from '../../model/plan';
import { shapeKey } from '../identity/name';
import { isHold } from './patience';
import { callOf, sendsSecond } from './plan';

const MONEY = /charg|pay(ment|out|\b)|refund|balance|credit|invoice|transfer|ledger|wallet/i;

/** What each trait of a fault adds to its risk. */
const WEIGHTS = {
  write: 8,
  /** Nobody can take back what another service has done. */
  leavesApp: 8,
  /** It is final: a commit, or a write outside any transaction. */
  lasting: 5,
  money: 6,
  /** The work is done and the caller cannot know it, or it is done twice. */
  doneUnawares: 4,
  delivery: 4,
  /** An earlier write of the same request would be left behind. */
  afterWrite: 3,
  /** The same, where that write has left the app. */
  afterLeaving: 10,
  /** A race takes a series of runs. */
  series: -20,
  /** A hold seldom shows more than a cut does, and is the slowest of faults. */
  hold: -48,
};

/** A call, and whether its request has written something by then. */
interface Place {
  call: Call;
  afterWrite: boolean;
  afterLeaving: boolean;
}

/**
 * The riskiest plan of each fault kind comes first. Then each operation is faulted once before its
 * work and once after, riskiest first, before any has a second turn. Ties keep their order.
 */
export function byRisk(plans: Plan[], executions: Iterable<Execution>): Plan[] {
  const places = placesIn(executions);
  const ranked = plans
    .map((plan) => ({ plan, risk: riskOf(lastOf(plan), places) }))
    .sort((a, b) => b.risk - a.risk)
    .map(({ plan }) => plan);

  const turnOf = new Map<Plan, number>();
  for (const alike of groupBy(ranked, (plan) => experimentOf(lastOf(plan))).values())
    alike.forEach((plan, turn) => turnOf.set(plan, turn));
  const inTurns = ranked.toSorted((a, b) => (turnOf.get(a) ?? 0) - (turnOf.get(b) ?? 0));

  const oneOfEachKind = uniqueBy(
    ranked.filter((plan) => !sendsSecond(lastOf(plan).kind)),
    (plan) => parseFault(lastOf(plan).kind).definition,
  );
  const isQuick = (plan: Plan): boolean => !isHold(lastOf(plan).kind);
  return [...new Set([...oneOfEachKind, ...inTurns.filter(isQuick), ...inTurns])];
}

const lastOf = (plan: Plan): Fault => plan.at(-1) as Fault;

/** Equal for faults that are likely to show the same. */
function experimentOf(fault: Fault): string {
  const { deliveries } = parseFault(fault.kind).interference;
  return `${shapeKey(callOf(fault))} ${deliveries} ${isHold(fault.kind)}`;
}

function riskOf(fault: Fault, places: Map<string, Place>): number {
  const { id, to, operation } = callOf(fault);
  const { call, afterWrite = false, afterLeaving = false } = places.get(id) ?? {};
  const delivery = Boolean(call?.delivery ?? call?.callback);
  const write = call?.write === true || delivery;
  const leaves = call !== undefined && leavesApp(call);
  const traits: Record<keyof typeof WEIGHTS, boolean> = {
    write,
    leavesApp: leaves,
    lasting: write && !call?.uncommitted,
    afterLeaving: afterLeaving && !leaves,
    money: write && MONEY.test(`${to} ${operation}`),
    doneUnawares: write && parseFault(fault.kind).phase === 'after',
    delivery,
    afterWrite,
    series: sendsSecond(fault.kind),
    hold: isHold(fault.kind),
  };
  return Object.entries(WEIGHTS)
    .filter(([trait]) => traits[trait as keyof typeof WEIGHTS])
    .reduce((sum, [, weight]) => sum + weight, 0);
}

const leavesApp = ({ write, outside, protocol }: Call): boolean =>
  write && (outside === true || !(traitsOf(protocol).statements ?? protocol === 'redis'));

/** Each call as the first execution that made it had it. */
function placesIn(executions: Iterable<Execution>): Map<string, Place> {
  const places = new Map<string, Place>();
  for (const { calls } of executions) {
    const haveWritten = new Set<string | null>();
    const haveLeft = new Set<string | null>();
    for (const call of calls) {
      if (!places.has(call.id))
        places.set(call.id, {
          call,
          afterWrite: haveWritten.has(call.parent),
          afterLeaving: haveLeft.has(call.parent),
        });
      if (call.write) haveWritten.add(call.parent);
      if (leavesApp(call)) haveLeft.add(call.parent);
    }
  }
  return places;
}
