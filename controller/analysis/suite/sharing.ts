// Chooses where to fault a call that is made alike in several places: for the same entry request, with the
// same writes around it, and getting the same reply.
import type { Reply } from '../../../wire/call';
import type { Call } from '../../model/call';
import type { Evidence, Execution } from '../../model/execution';
import { compare, fingerprint } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Bound, Plan } from '../../model/plan';
import type { TestPart } from '../../model/suite';
import { shapeKey } from '../identity/name';
import { CallTree } from '../identity/path';
import { kindsFor } from '../search/bound';
import { isSameReply, type VaryingPlaces } from './same-reply';

/**
 * The choice of test gives plans their ids, so a busy machine must not sway it. Time decides only
 * where a test was this much slower than another in each of several runs.
 */
const SLOWER = { times: 4, ms: 3000, runs: 2 };

/** A test may send a request again to see what the repeat does, so its first few are all faulted. */
const MOST_IN_ONE_TEST = 3;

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

/** A candidate, with the replies that its calls got. */
export interface AnsweredTest extends TestCandidate {
  said: Evidence['calls'];
  /** Absent until it has been learned. */
  varying?: VaryingPlaces;
}

/** An entry request of one test, or a job that it led to, with the calls that were made for it. */
interface Visit {
  test: AnsweredTest;
  entry: Call;
  /** The entry request itself, or the delivery of the job. */
  start: Call;
  /** The calls of the test's later requests. */
  later: Call[];
  /** How many different requests and writes the whole test has. */
  length: number;
  /** Keyed so that a visit of the same kind in another test has the same keys. */
  calls: Map<string, Call>;
}

interface Owned {
  test: AnsweredTest;
  call: Call;
}

/** `retained` are plans that run anyway, so that their tests cost nothing more. */
export function shareCalls(tests: AnsweredTest[], bound: Bound, retained: Plan[]): TestPart[] {
  const parts = new Map<AnsweredTest, TestPart>(
    tests.map((test) => [test, { name: test.name, healthy: test.healthy, shared: {} }]),
  );
  // A second fault may land under another request, which only this test sends.
  const visits = bound.prune && bound.maxFaults === 1 ? tests.flatMap(visitsOf) : [];
  for (const alike of groupBy(visits, kindOf).values()) {
    const owners = new Map<string, Owned[]>();
    for (const visit of bestFirst(alike, bound, retained)) {
      const { test, calls } = visit;
      const { shared } = parts.get(test) as TestPart;
      for (const [name, call] of calls) {
        const key = placeOf(visit, name, call);
        const known = owners.get(key) ?? [];
        const same = known.filter((other) => standsFor(other, { test, call }, bound));
        const owner = same.find((other) => other.test !== test) ?? same[MOST_IN_ONE_TEST - 1];
        if (owner) shared[call.id] = { test: owner.test.name, call: owner.call.id };
        else owners.set(key, [...known, { test, call }]);
      }
    }
  }
  return [...parts.values()];
}

/** Whether any fault is tried in this test. */
export const hasOwnPlans = ({ healthy, shared }: TestPart, bound: Bound): boolean =>
  healthy.calls.some((call) => !shared[call.id] && kindsFor(call, bound).length > 0);

/** Jobs are visits of their own, because the order in which a worker takes them is chance. */
function visitsOf(test: AnsweredTest): Visit[] {
  const tree = new CallTree(test.healthy.calls);
  const keyed = (call: Call, key: string): [string, Call][] => {
    const children = tree.childrenOf(call.id).filter(({ delivery }) => !delivery);
    return [
      [key, call],
      ...[...groupBy(children, answeredShape)].flatMap(([shape, siblings]) =>
        siblings.flatMap((sibling, index) => keyed(sibling, `${key}\n${shape} ${index}`)),
      ),
    ];
  };
  // Reads are left out, because they come and go with a cache, and the choice must not.
  const steps = tree.calls.filter(({ parent, write }) => parent === null || write);
  const length = new Set(steps.map(shapeKey)).size;
  return tree.childrenOf(null).flatMap((entry) => {
    const own = new Set(tree.descendantsOf(entry.id));
    const later = tree.calls.filter(
      (call) => call.parent !== null && !own.has(call) && call.startMs > entry.endMs,
    );
    return [entry, ...[...own].filter(({ delivery }) => delivery)].map((start) => ({
      ...{ test, entry, start, later, length },
      calls: new Map(keyed(start, answeredShape(start))),
    }));
  });
}

const answeredShape = (call: Call): string => `${shapeKey(call)} ${call.succeeded}`;

/** Reads may come and go with a cache. Another write changes what a failure leaves behind. */
function kindOf({ start, calls }: Visit): string {
  const writes = [...calls].flatMap(([key, { write }]) => (write ? key : []));
  return fingerprint([answeredShape(start), start.delivery ? '' : start.result, writes.sort()]);
}

/** A job reads alike whichever request queued it. What it writes may be that request's own. */
function placeOf({ entry, start }: Visit, key: string, call: Call): string {
  return call.write || call === start ? `${answeredShape(entry)} ${entry.result} ${key}` : key;
}

function standsFor(owner: Owned, { test, call }: Owned, bound: Bound): boolean {
  const tried = kindsFor(owner.call, bound);
  if (!kindsFor(call, bound).every((kind) => tried.includes(kind))) return false;
  // A test with a call to fault is learned next, and then the question is asked again.
  if (!owner.test.varying) return true;
  const varying = [owner.test.varying[owner.call.id] ?? [], test.varying?.[call.id] ?? []].flat();
  const replyOf = (it: Owned): Reply | null => it.test.said[it.call.id]?.reply ?? null;
  return isSameReply(replyOf(owner), replyOf({ test, call }), varying);
}

function bestFirst(alike: Visit[], bound: Bound, retained: Plan[]): Visit[] {
  const quickest = Math.min(...alike.flatMap(({ test }) => test.durationsMs));
  const slowMs = Math.max(quickest * SLOWER.times, quickest + SLOWER.ms);
  const seemsSlow = ({ test }: Visit): boolean => Math.min(...test.durationsMs) > slowMs;
  // Once one test has shown the gap, the rest need not each be learned to show it again.
  const isGapReal = alike.some((it) => seemsSlow(it) && it.test.durationsMs.length >= SLOWER.runs);
  // Shards have to agree, and each has its own clock.
  const isSlow = (visit: Visit): boolean => !bound.shard && isGapReal && seemsSlow(visit);
  const drawbacks = (visit: Visit): number[] => [
    Number(!retained.some((plan) => landsIn(visit, plan))),
    Number(undoesEffects(visit)),
    -revealedEffects(visit),
    visit.test.size,
    Number(isSlow(visit)),
    visit.length,
  ];
  const ranked = alike
    .map((visit) => ({ visit, drawbacks: drawbacks(visit) }))
    .sort(
      (a, b) =>
        firstDifference(a.drawbacks, b.drawbacks) || compare(a.visit.test.name, b.visit.test.name),
    );
  return ranked.map(({ visit }) => visit);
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

const REMOVAL = /^(DELETE|DEL|UNLINK|TRUNCATE|DROP|FLUSH(ALL|DB))\b/i;

/** A test that cleans up after itself leaves nothing for an observation to find. */
function undoesEffects(visit: Visit): boolean {
  const written = writtenTo(visit);
  return visit.later.some(({ to, operation }) => written.has(to) && REMOVAL.test(operation));
}

/** How many of the services that it wrote to are seen only by the test's own later reads. */
function revealedEffects(visit: Visit): number {
  const read = new Set(visit.later.flatMap(({ write, to }) => (write ? [] : to)));
  const { storesRead, healthy } = visit.test;
  const revealed = [...writtenTo(visit)].filter((to) => read.has(to) && !storesRead.includes(to));
  return revealed.length + Number(healthy.controls !== null);
}
