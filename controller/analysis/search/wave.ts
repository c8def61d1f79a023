// Which of the pending plans run next. The others wait, because what these show may prune them.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Plan } from '../../model/plan';
import { edgeOf, holdsOf, mayBeSpared, patienceIn } from './patience';
import { callOf, planId, testOf } from './plan';
import { byRisk } from './risk';

/** So many plans go strictly by risk. Up to the second count, and past it, each request's go together. */
export const BY_RISK = [24, 120] as const;

export interface WaveRules {
  /** The ids of the plans that go first, whatever their size. */
  retained: ReadonlySet<string>;
  /** Of those, the ones that go last after all, because they are known to do little harm. */
  mild?: ReadonlySet<string>;
  learnsPatience: boolean;
}

export function nextWave(
  pending: Plan[],
  executions: ReadonlyMap<string, Execution>,
  { retained, mild, learnsPatience }: WaveRules,
): Plan[] {
  const isRetained = (plan: Plan): boolean => retained.has(planId(plan));
  const searched = pending.filter((plan) => !isRetained(plan));
  const fewest = searched.reduce((least, { length }) => Math.min(least, length), Infinity);
  const smallest = searched.filter(({ length }) => length === fewest);
  const isMild = (plan: Plan): boolean => mild?.has(planId(plan)) ?? false;
  const wave = [
    ...pending.filter((plan) => isRetained(plan) && !isMild(plan)),
    ...byRequest(byRisk(smallest, executions.values())),
    ...pending.filter(isMild),
  ];
  return learnsPatience ? withoutFollowers(wave, executions) : wave;
}

/** A replay can begin where the last one failed, if that was at the same request. */
function byRequest(ranked: Plan[]): Plan[] {
  const [gravest, grave] = BY_RISK;
  const together = (plans: Plan[]): Plan[] =>
    [
      ...groupBy(
        plans,
        (plan) => `${holdsOf(plan).length} ${testOf(plan)} ${plan[0]?.path[0]?.id}`,
      ).values(),
    ].flat();
  return [
    ...ranked.slice(0, gravest),
    ...together(ranked.slice(gravest, grave)),
    ...together(ranked.slice(grave)),
  ];
}

/** Of the holds between a caller and a dependency, only one goes while its result may spare the rest. */
function withoutFollowers(wave: Plan[], executions: ReadonlyMap<string, Execution>): Plan[] {
  const byEdge = patienceIn(executions);
  const hasCutsToRun = wave.some((plan) => holdsOf(plan).length === 0);
  const probed = new Set<string>();
  return wave.filter((plan) => {
    const hold = holdsOf(plan).at(-1);
    if (!hold) return true;
    const call = callOf(hold);
    const patience = byEdge.get(edgeOf(call));
    if (patience && !mayBeSpared(call, patience)) return true;
    if (patience?.harmedIn) return !hasCutsToRun;
    const isFirst = !probed.has(edgeOf(call));
    probed.add(edgeOf(call));
    return isFirst;
  });
}
