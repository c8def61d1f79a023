import fc from 'fast-check';
import { matchesStandIn, sampleForAudit } from '../../../controller/analysis/search/audit';
import { explore } from '../../../controller/analysis/search/explore';
import { isConclusive, planId } from '../../../controller/analysis/search/plan';
import { boundOf, everyExecution, graphs, runPlan, search } from './simulated-app';

const SEEDED = { seed: 20, numRuns: 25 };
const small = (deepest) =>
  graphs(deepest).filter((graph) => everyExecution(graph, 150).length < 150);

const stepOf = ({ id, fault }) => `${id}${fault ? '!' : ''}`;
const setOf = (executions, describe) => new Set([...executions].flatMap(describe));
const faultsOf = ({ calls }) =>
  calls
    .filter(({ fault }) => fault)
    .map(({ id, fault }) => id + fault)
    .join();
const pathOf = ({ calls }) => calls.map(stepOf).join();
const outcomeOf = ({ outcome }) =>
  JSON.stringify([outcome.customer, Object.entries(outcome.observations).sort()]);
/** For each request that a service handled, the calls that it made. */
const servicePathsOf = ({ calls }) =>
  calls.map(({ id }) => `${id}: ${calls.filter(({ parent }) => parent === id).map(stepOf)}`);

const step = (reaction, more = {}) => ({
  write: false,
  on: { 500: reaction, 503: reaction, reset: reaction },
  inner: [],
  fallback: [],
  ...more,
});

describe('over random call graphs', () => {
  test('without pruning, the search runs each possible execution exactly once, and every fault fires', () => {
    fc.assert(
      fc.property(small(2), (graph) => {
        const ran = [...search(graph, { prune: false }).executions.values()];
        expect(ran.map(faultsOf).sort()).toEqual(everyExecution(graph).map(faultsOf).sort());
        expect(ran.every(isConclusive)).toBe(true);
      }),
      SEEDED,
    );
  });

  test('pruning loses no path when one service makes the calls', () => {
    fc.assert(
      fc.property(small(1), (graph) => {
        expect(setOf(search(graph).executions.values(), pathOf)).toEqual(
          setOf(everyExecution(graph), pathOf),
        );
      }),
      SEEDED,
    );
  });

  test("pruning loses no service's path and no outcome when calls nest", () => {
    const reasons = new Set();
    fc.assert(
      fc.property(fc.oneof(small(2), small(3)), (graph) => {
        const { executions, pruned } = search(graph);
        const every = everyExecution(graph);
        expect(setOf(executions.values(), servicePathsOf)).toEqual(setOf(every, servicePathsOf));
        expect(setOf(executions.values(), outcomeOf)).toEqual(setOf(every, outcomeOf));
        // Only a hidden fault may keep a path through the whole app from being run.
        if (pruned.every(({ reason }) => reason === 'alike')) {
          expect(setOf(executions.values(), pathOf)).toEqual(setOf(every, pathOf));
        }
        for (const { reason } of pruned) reasons.add(reason);
      }),
      { ...SEEDED, numRuns: 80 },
    );
    expect([...reasons].sort()).toEqual(['alike', 'hidden']);
  });

  test('every single fault runs, and each pruned plan behaves as its stand-in did', () => {
    fc.assert(
      fc.property(small(2), (graph) => {
        const { executions, pruned } = search(graph);
        const singles = (ran) => [...ran.values()].filter(({ plan }) => plan.length === 1).length;
        expect(singles(executions)).toBe(
          singles(search(graph, { prune: false, maxFaults: 1 }).executions),
        );
        for (const plan of pruned) {
          expect(
            matchesStandIn(plan, runPlan(graph, plan.plan), executions.get(plan.standIn)),
          ).toBe(true);
        }
      }),
      SEEDED,
    );
  });

  test('shards together run what one search does', () => {
    fc.assert(
      fc.property(small(1), fc.constantFrom(1, 2), (graph, maxFaults) => {
        const shards = [1, 2, 3].map((index) =>
          search(graph, { maxFaults, shard: { index, count: 3 } }),
        );
        const ran = shards.flatMap(({ executions }) => [...executions.keys()].slice(1));
        expect(ran.sort()).toEqual(
          [...search(graph, { maxFaults }).executions.keys()].slice(1).sort(),
        );
      }),
      SEEDED,
    );
  });
});

test('a fault before the work and one after it are alike for a read, but never for a write', () => {
  const pairs = (write) => {
    const graph = [step('soft'), step('soft')];
    const executions = search(graph, { maxFaults: 1 }).executions;
    for (const { calls } of executions.values()) calls[1].write = write;
    return explore(executions, boundOf({ maxFaults: 2 })).pending.map(([first]) => first.kind);
  };
  expect(new Set(pairs(false))).toEqual(new Set(['error:500']));
  expect(new Set(pairs(true))).toEqual(new Set(['error:500', 'reply-lost']));
});

test('a fault that its service hides is not combined with faults outside it, unless more break through', () => {
  const cached = step('soft', { inner: [step('fallback', { fallback: [step('hard')] })] });
  const { executions, pruned } = search([step('soft'), cached], { faults: ['error:503'] });
  const callees = (plan) => plan.map(({ path }) => path.at(-1).to).join(' ');

  expect(
    pruned.map(({ plan, reason, standIn }) => [
      callees(plan),
      reason,
      callees(executions.get(standIn).plan),
    ]),
  ).toEqual([['app.0 app.1.0', 'hidden', 'app.0']]);
  expect([...executions.values()].map(({ plan }) => callees(plan))).toContain(
    'app.0 app.1.0 app.1.0f.0',
  );
});

test('the order of plans does not depend on the order in which concurrent calls started', () => {
  const healthy = runPlan([step('soft'), step('soft'), step('soft')], []);
  const [entry, ...siblings] = healthy.calls;
  const orderOf = (calls) =>
    explore(new Map([['healthy', { ...healthy, calls }]]), boundOf({})).pending.map(planId);
  expect(orderOf([entry, ...siblings.toReversed()])).toEqual(orderOf(healthy.calls));
});

test('calls that race are combined even if each was seen to finish before the other was faulted', () => {
  const graph = [step('soft'), step('soft')];
  const { executions } = search(graph, { maxFaults: 1, faults: ['error:503'] });
  for (const { calls } of executions.values()) {
    for (const call of calls.slice(1))
      Object.assign(call, call.fault ? { startMs: 8, endMs: 9 } : { startMs: 1, endMs: 2 });
  }
  expect(
    explore(executions, boundOf({ maxFaults: 2, faults: ['error:503'] })).pending,
  ).toHaveLength(1);
});

test("an audit's sample is decided by its seed", () => {
  const { pruned } = search([step('soft'), step('soft'), step('soft')]);
  const ids = (seed) => sampleForAudit(pruned, 5, seed).map(({ id }) => id);
  expect(ids(1)).toHaveLength(5);
  expect(sampleForAudit(pruned.toReversed(), 5, 1).map(({ id }) => id)).toEqual(ids(1));
  expect(ids(2)).not.toEqual(ids(1));
});

test('a plan that has ended in two ways stands for no other', () => {
  const { executions } = search([step('soft'), step('soft')], { maxFaults: 1 });
  const firstKinds = () =>
    new Set(explore(executions, boundOf({ maxFaults: 2 })).pending.map(([first]) => first.kind));
  expect(firstKinds()).toEqual(new Set(['error:500']));
  for (const execution of executions.values())
    if (execution.plan[0]?.kind === 'error:500') execution.otherRuns = [executions.get('healthy')];
  expect(firstKinds()).toEqual(new Set(['error:500', 'error:503']));
});

test('nor does it show that its service hides a fault', () => {
  const cached = step('soft', { inner: [step('fallback', { fallback: [step('hard')] })] });
  const bound = { faults: ['error:503'] };
  const { executions, pruned } = search([step('soft'), cached], bound);
  const [{ id, plan }] = pruned;
  executions.get(planId(plan.slice(1))).otherRuns = [executions.get('healthy')];
  expect(explore(executions, boundOf(bound)).pending.map(planId)).toContain(id);
});
