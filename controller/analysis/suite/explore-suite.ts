// The search of a split suite is one search for each test, less the calls that another test has.
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import { type Bound, HEALTHY, type Plan, type PrunedPlan } from '../../model/plan';
import type { RunHeader } from '../../model/run-header';
import { type TestPart, WHOLE_SUITE } from '../../model/suite';
import { CallTree } from '../identity/path';
import { type Exploration, explore, sparing } from '../search/explore';
import { callOf, inTest, planId } from '../search/plan';
import { type FaultPlace, sampledOut } from '../search/sampling';

type Executions = ReadonlyMap<string, Execution>;
type Shared = TestPart['shared'];

export function exploreSuite(
  executions: Executions,
  bound: Bound,
  { tests, shared = {} }: Pick<RunHeader, 'tests' | 'shared'>,
): Exploration {
  const healthy = executions.get(HEALTHY);
  const search = tests
    ? exploreTests(executions, bound, tests)
    : exploreUnsplit(executions, bound, shared);
  const places = tests
    ? tests.flatMap((test) => placesOf(test.healthy, test.shared, test.name))
    : placesOf(healthy, shared);
  return sparing(search, sampledOut(search.pending, places, executions, bound));
}

function placesOf(healthy: Execution | undefined, shared: Shared, test?: string): FaultPlace[] {
  const tree = new CallTree(healthy?.calls ?? []);
  return tree.calls.filter(({ id }) => !shared[id]).map((call) => ({ test, call, tree }));
}

function exploreUnsplit(executions: Executions, bound: Bound, shared: Shared): Exploration {
  const search = explore(executions, bound);
  const trees = new Map([[WHOLE_SUITE, new CallTree(executions.get(HEALTHY)?.calls ?? [])]]);
  return sparing(
    search,
    search.pending.flatMap((plan) => asShared(plan, shared, trees) ?? []),
  );
}

function exploreTests(executions: Executions, bound: Bound, tests: TestPart[]): Exploration {
  const byTest = groupBy(executions.values(), ({ testName }) => testName);
  const trees = new Map(tests.map(({ name, healthy }) => [name, new CallTree(healthy.calls)]));
  const searches = tests.map((test, index) => {
    const search = exploreTest(test, byTest.get(test.name) ?? [], turned(bound, index));
    const shared = search.pending.flatMap((plan) => asShared(plan, test.shared, trees) ?? []);
    const sharedIds = new Set(shared.map(({ id }) => id));
    return {
      ...search,
      pending: search.pending.filter((plan) => !sharedIds.has(planId(plan))),
      pruned: [...search.pruned, ...shared],
    };
  });
  return {
    pending: searches.flatMap(({ pending }) => pending).sort((a, b) => a.length - b.length),
    pruned: searches.flatMap(({ pruned }) => pruned),
    unlisted: searches.reduce((sum, { unlisted }) => sum + unlisted, 0),
    order: searches.flatMap(({ order }) => order),
  };
}

/** Or tests with few plans would all give them to the same shard. */
function turned(bound: Bound, steps: number): Bound {
  if (!bound.shard) return bound;
  const { index, count } = bound.shard;
  return { ...bound, shard: { index: ((index - 1 + steps) % count) + 1, count } };
}

/** Searches as if the test were the only one, and then puts its name back into every plan. */
function exploreTest({ name, healthy }: TestPart, ran: Execution[], bound: Bound): Exploration {
  const alone = ran.map((execution) => {
    const plan = inTest(execution.plan, undefined);
    return { ...execution, plan, id: planId(plan) };
  });
  const { pending, pruned, unlisted, order } = explore(
    new Map([{ ...healthy, id: HEALTHY }, ...alone].map((execution) => [execution.id, execution])),
    bound,
  );
  const plans = [...pending, ...[...alone, ...pruned].map(({ plan }) => plan)];
  const ids = new Map(plans.map((plan) => [planId(plan), planId(inTest(plan, name))]));
  const idOf = (id: string): string => ids.get(id) ?? id;
  return {
    pending: pending.map((plan) => inTest(plan, name)),
    pruned: pruned.map((one) => ({
      ...one,
      id: idOf(one.id),
      plan: inTest(one.plan, name),
      standIn: idOf(one.standIn),
    })),
    unlisted,
    order: order.map(idOf),
  };
}

function asShared(
  plan: Plan,
  shared: Shared,
  trees: Map<string, CallTree>,
): PrunedPlan | undefined {
  const [fault] = plan;
  const other = fault && plan.length === 1 ? shared[callOf(fault).id] : undefined;
  const tree = other && trees.get(other.test);
  const call = other && tree?.get(other.call);
  if (!fault || !tree || !call) return undefined;
  const test = fault.test === undefined ? undefined : other.test;
  const standIn = planId([{ ...fault, test, path: tree.pathTo(call) }]);
  return { id: planId(plan), plan, standIn, reason: 'shared' };
}
