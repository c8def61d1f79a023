import { holdsLikeCuts } from '../../../controller/analysis/search/held-like-cut';
import { planId } from '../../../controller/analysis/search/plan';
import { nextWave } from '../../../controller/analysis/search/wave';

const step = (id, to, protocol, from = 'shop') => ({
  ...{ id, from, to, protocol, operation: id, discriminator: {}, occurrence: 1 },
});
const REQUESTS = ['a', 'b', 'c'];
const planOf = (kind, request, query, protocol = 'postgres') => [
  { kind, path: [step(request, 'shop', 'http', 'test'), step(request + query, 'db', protocol)] },
];

function ran(plan, { waitMs = 5000, ending = 'abandoned', crashed = undefined } = {}) {
  const [{ kind, path }] = plan;
  const call = { ...path[1], parent: path[0].id, fault: kind, ending, startMs: 0, endMs: waitMs };
  const outcome = { format: 2, requests: [], crashed };
  return {
    id: planId(plan),
    plan,
    calls: [call],
    troubles: [],
    test: { result: 'failed' },
    outcome,
  };
}

/** Every cut has run, and the hold on the first query of these requests. */
function searched(holds, protocol = undefined) {
  const cuts = REQUESTS.flatMap((request) =>
    [1, 2].map((query) => ran(planOf('reset', request, query, protocol))),
  );
  const probes = Object.entries(holds).map(([request, how]) =>
    ran(planOf('timeout', request, 1, protocol), how),
  );
  return new Map([...cuts, ...probes].map((execution) => [execution.id, execution]));
}

function prunedAfter(holds, protocol = undefined) {
  const pending = REQUESTS.map((request) => planOf('timeout', request, 2, protocol));
  return holdsLikeCuts(pending, searched(holds, protocol));
}

test("a call's cut stands for its hold, where one timeout covers every call", () => {
  expect(prunedAfter({ a: {}, b: {}, c: {} }).map(({ standIn }) => standIn)).toEqual(
    REQUESTS.map((request) => planId(planOf('reset', request, 2))),
  );
});

test('a request whose hold ended unlike its cut keeps all its holds', () => {
  const pruned = prunedAfter({ a: {}, b: { crashed: ['shop'] }, c: {} });
  expect(pruned.map(({ plan }) => plan[0].path[0].id)).toEqual(['a', 'c']);
});

test('a cut that has ended in two ways stands for no hold', () => {
  const executions = searched({ a: {}, b: {}, c: {} });
  executions.get(planId(planOf('reset', 'b', 2))).otherRuns = [{}];
  const pending = REQUESTS.map((request) => planOf('timeout', request, 2));
  expect(holdsLikeCuts(pending, executions).map(({ plan }) => plan[0].path[0].id)).toEqual([
    'a',
    'c',
  ]);
});

test.each([
  ['too few calls were held', { a: {}, b: {} }],
  ['one call was never given up on', { a: {}, b: {}, c: { ending: 'hold-limit' } }],
  ['the calls have different timeouts', { a: {}, b: {}, c: { waitMs: 1000 } }],
  ['each call chooses its own timeout, as in HTTP', { a: {}, b: {}, c: {} }, 'http'],
])('nothing is pruned where %s', (_where, holds, protocol = undefined) => {
  expect(prunedAfter(holds, protocol)).toEqual([]);
});

test("a request's other holds wait until every request has had its first", () => {
  const pending = [planOf('timeout', 'a', 2), planOf('timeout', 'b', 1), planOf('timeout', 'b', 2)];
  const rules = { retained: new Set(), learnsPatience: true };
  expect(nextWave(pending, searched({ a: {} }), rules)).toEqual([pending[1]]);
  const rest = [pending[0], pending[2]];
  expect(nextWave(rest, searched({ a: {}, b: {} }), rules)).toEqual(rest);
});
