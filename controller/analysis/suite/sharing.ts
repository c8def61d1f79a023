// Chooses one test for each entry request that several tests send to the same effect.
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Bound, Plan } from '../../model/plan';
import type { TestPart } from '../../model/suite';
import { shapeKey } from '../identity/name';
import { CallTree } from '../identity/path';
import { kindsFor } from '../search/bound';

/**
 * The choice of test gives plans their ids, so a busy machine must not sway it. Time decides only
 * where a test was this much slower than another in each of several runs.
 */
const SLOWER = { times: 4, ms: 3000, runs: 2 };

export interface TestCandidate {
  name: string;
  healthy: Execution;
  /** Of each of its healthy runs so far. */
  durationsMs: number[];
  /** More than 1 for tests that have to run together. */
  size: number;
  /** The services whose state is read, so that no request has to reveal it. */
  storesRead: string[];
}

/** An entry request of one test, with all that it caused. */
interface Visit {
  test: TestCandidate;
  entry: Call;
  /** Keyed so that a visit of the same kind in another test has the same keys. */
  calls: Map<string, Call>;
}

/** `retained` are plans that run anyway, so that their tests cost nothing more. */
export function shareCalls(tests: TestCandidate[], bound: Bound, retained: Plan[]): TestPart[] {
  const parts = new Map<TestCandidate, TestPart>(
    tests.map((test) => [test, { name: test.name, healthy: test.healthy, shared: {} }]),
  );
  // A second fault may land under another request, which only this test sends.
  const visits = bound.prune && bound.maxFaults === 1 ? tests.flatMap(visitsOf) : [];
  for (const alike of groupBy(visits, kindOf).values()) {
    const chosen = choose(alike, bound, retained);
    for (const { test, calls } of alike.filter(({ test }) => test !== chosen.test)) {
      const { shared } = parts.get(test) as TestPart;
      for (const [key, call] of calls) {
        const standIn = chosen.calls.get(key) as Call;
        const tried = kindsFor(standIn, bound);
        if (kindsFor(call, bound).every((kind) => tried.includes(kind)))
          shared[call.id] = { test: chosen.test.name, call: standIn.id };
      }
    }
  }
  return [...parts.values()];
}

/** Whether any fault is tried in this test. */
export const hasOwnPlans = ({ healthy, shared }: TestPart, bound: Bound): boolean =>
  healthy.calls.some((call) => !shared[call.id] && kindsFor(call, bound).length > 0);

function visitsOf(test: TestCandidate): Visit[] {
  const tree = new CallTree(test.healthy.calls);
  const keyed = (call: Call, key: string): [string, Call][] => [
    [key, call],
    ...[...groupBy(tree.childrenOf(call.id), answeredShape)].flatMap(([shape, siblings]) =>
      siblings.flatMap((sibling, index) => keyed(sibling, `${key}\n${shape} ${index}`)),
    ),
  ];
  return tree
    .childrenOf(null)
    .map((entry) => ({ test, entry, calls: new Map(keyed(entry, answeredShape(entry))) }));
}

const answeredShape = (call: Call): string => `${shapeKey(call)} ${call.succeeded}`;

const kindOf = ({ entry, calls }: Visit): string =>
  fingerprint([entry.result, [...calls.keys()].sort()]);

function choose(alike: Visit[], bound: Bound, retained: Plan[]): Visit {
  const quickest = Math.min(...alike.flatMap(({ test }) => test.durationsMs));
  const slowMs = Math.max(quickest * SLOWER.times, quickest + SLOWER.ms);
  const seemsSlow = ({ test }: Visit): boolean => Math.min(...test.durationsMs) > slowMs;
  // Once one test has shown the gap, the rest need not each be learned to show it again.
  const isGapReal = alike.some((it) => seemsSlow(it) && it.test.durationsMs.length >= SLOWER.runs);
  // Shards have to agree, and each has its own clock.
  const isSlow = (visit: Visit): boolean => !bound.shard && isGapReal && seemsSlow(visit);
  const drawbacks = (visit: Visit): number[] => [
    // A repeated read has no plans, and a filter may fit the call in only one test.
    -[...visit.calls.values()].flatMap((call) => kindsFor(call, bound)).length,
    Number(!retained.some((plan) => landsIn(visit, plan))),
    Number(undoesEffects(visit)),
    -revealedEffects(visit),
    visit.test.size,
    Number(isSlow(visit)),
    new Set(visit.test.healthy.calls.map(shapeKey)).size,
  ];
  const ranked = alike
    .map((visit) => ({ visit, drawbacks: drawbacks(visit) }))
    .sort(
      (a, b) =>
        firstDifference(a.drawbacks, b.drawbacks) || compare(a.visit.test.name, b.visit.test.name),
    );
  return ranked[0]?.visit as Visit;
}

const firstDifference = (a: number[], b: number[]): number =>
  a.map((value, index) => value - (b[index] ?? 0)).find((gap) => gap !== 0) ?? 0;

const landsIn = ({ test, entry }: Visit, plan: Plan): boolean =>
  plan.some(
    ({ test: name, path: [first] }) =>
      name === test.name && first !== undefined && shapeKey(first) === shapeKey(entry),
  );

const writtenTo = ({ calls, entry }: Visit): Set<string> =>
  new Set([...calls.values()].filter((call) => call.write && call !== entry).map(({ to }) => to));

function laterCalls({ test, entry, calls }: Visit): Call[] {
  const own = new Set(calls.values());
  return test.healthy.calls.filter(
    (call) => call.parent !== null && !own.has(call) && call.startMs > entry.endMs,
  );
}

const REMOVAL = /^(DELETE|DEL|UNLINK|TRUNCATE|DROP|FLUSH(ALL|DB))\b/i;

/** A test that cleans up after itself leaves nothing for an observation to find. */
function undoesEffects(visit: Visit): boolean {
  const written = writtenTo(visit);
  return laterCalls(visit).some(({ to, operation }) => written.has(to) && REMOVAL.test(operation));
}

/** How many of the services that it wrote to are seen only by the test's own later reads. */
function revealedEffects(visit: Visit): number {
  const read = new Set(laterCalls(visit).flatMap(({ write, to }) => (write ? [] : to)));
  const { storesRead, healthy } = visit.test;
  const revealed = [...writtenTo(visit)].filter((to) => read.has(to) && !storesRead.includes(to));
  return revealed.length + Number(healthy.controls !== null);
}
