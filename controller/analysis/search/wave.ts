// Which of the pending plans run next. The others wait, because what these show may prune them.
import type { Execution } from '../../model/execution';
import type { Plan } from '../../model/plan';
import { placeOfHold } from './held-like-cut';
import { edgeOf, holdsOf, mayBeSpared, patienceIn } from './patience';
import { callOf, planId } from './plan';
import { byRisk } from './risk';

export interface WaveRules {
  /** The ids of the plans that go first, whatever their size. */
  retained: ReadonlySet<string>;
  learnsPatience: boolean;
}

export function nextWave(
  pending: Plan[],
  executions: ReadonlyMap<string, Execution>,
  { retained, learnsPatience }: WaveRules,
): Plan[] {
  const isRetained = (plan: Plan): boolean => retained.has(planId(plan));
  const searched = pending.filter((plan) => !isRetained(plan));
  const fewest = searched.reduce((least, { length }) => Math.min(least, length), Infinity);
  const smallest = searched.filter(({ length }) => length === fewest);
  const wave = [...pending.filter(isRetained), ...byRisk(smallest, executions.values())];
  return learnsPatience ? withoutFollowers(wave, executions) : wave;
}

const requestOf = (plan: Plan): string | undefined => placeOfHold(plan)?.request;

/** Of the holds between a caller and a dependency, only one goes while its result may spare the rest. */
function withoutFollowers(wave: Plan[], executions: ReadonlyMap<string, Execution>): Plan[] {
  const byEdge = patienceIn(executions);
  const hasCutsToRun = wave.some((plan) => holdsOf(plan).length === 0);
  const probed = new Set<string>();
  const heldRequests = new Set([...executions.values()].map(({ plan }) => requestOf(plan)));
  const edgesToProbe = new Set(
    wave
      .filter((plan) => !heldRequests.has(requestOf(plan)))
      .map((plan) => placeOfHold(plan)?.edge),
  );
  const isFirstInRequest = (plan: Plan): boolean => {
    const { request, edge } = placeOfHold(plan) ?? {};
    if (request === undefined) return true;
    if (heldRequests.has(request)) return !edgesToProbe.has(edge);
    const isFirst = !probed.has(request);
    probed.add(request);
    return isFirst;
  };
  return wave.filter((plan) => {
    const hold = holdsOf(plan).at(-1);
    if (!hold) return true;
    const call = callOf(hold);
    const patience = byEdge.get(edgeOf(call));
    if (patience && !mayBeSpared(call, patience)) return isFirstInRequest(plan);
    if (patience?.harmedIn) return !hasCutsToRun;
    const isFirst = !probed.has(edgeOf(call));
    probed.add(edgeOf(call));
    return isFirst;
  });
}
