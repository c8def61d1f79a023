import fc from 'fast-check';
import { estimateMs, PlanTimes } from '../../../controller/analysis/search/estimate';
import { edgeOf } from '../../../controller/analysis/search/patience';
import { planId } from '../../../controller/analysis/search/plan';
import { unconfirmed } from '../../../controller/analysis/search/repeats';
import { nextWave } from '../../../controller/analysis/search/wave';
import { repaysAnother } from '../../../controller/runtime/fleet/growth';

const call = (to, protocol, operation, write = false) => ({
  ...{ id: operation, parent: 'entry', from: 'shop', to, protocol, operation, write },
  ...{ discriminator: {}, occurrence: 1 },
});
const CALLS = [
  call('catalogue', 'http', 'GET /a'),
  call('catalogue', 'http', 'GET /b'),
  call('db', 'postgres', 'INSERT INTO visits', true),
  call('db', 'postgres', 'SELECT name FROM users'),
  call('psp', 'http', 'POST /charges', true),
];
const KINDS = ['error', 'reset', 'timeout', 'reply-lost'];
const PLANS = CALLS.flatMap((one) => KINDS.map((kind) => [{ kind, path: [one] }]));
const HEALTHY = new Map([['healthy', { plan: [], calls: CALLS }]]);
const RULES = { retained: new Set(), learnsPatience: true };
const nameOf = ([{ kind, path }]) => `${kind} ${path[0].operation}`;

describe('the order of plans', () => {
  test('is one of each kind on the call that leaves the app, then writes, then reads, and holds last', () => {
    const names = nextWave(PLANS, HEALTHY, RULES).map(nameOf);
    expect(names.slice(0, 6)).toEqual([
      ...['reply-lost', 'error', 'reset', 'timeout'].map((kind) => `${kind} POST /charges`),
      ...['reply-lost', 'error'].map((kind) => `${kind} INSERT INTO visits`),
    ]);
    // The other holds wait for what these show of their callers.
    expect(names.slice(-2)).toEqual(['timeout INSERT INTO visits', 'timeout GET /a']);
  });

  test('begins with the retained cases, but ends with those that do little harm', () => {
    const [grave, mild] = [PLANS[1], PLANS.at(-1)];
    const ids = (...plans) => new Set(plans.map(planId));
    const wave = nextWave(PLANS, HEALTHY, {
      ...RULES,
      retained: ids(grave, mild),
      mild: ids(mild),
    });
    expect([wave[0], wave.at(-1)]).toEqual([grave, mild]);
  });

  test('loses none and repeats none', () => {
    const property = fc.property(fc.shuffledSubarray(PLANS, { minLength: 1 }), (plans) => {
      const wave = nextWave(plans, HEALTHY, { ...RULES, learnsPatience: false });
      expect(wave.map(nameOf).sort()).toEqual(plans.map(nameOf).sort());
    });
    fc.assert(property, { seed: 1 });
  });
});

test('an estimate pays the hold limit once for each caller and dependency', () => {
  const holds = PLANS.filter(([{ kind }]) => kind === 'timeout');
  const patience = new Map([
    [edgeOf(CALLS[4]), { gaveUpAfterMs: 1000 }],
    [edgeOf(CALLS[2]), {}],
  ]);
  const pace = { durationOf: () => 0, patience, holdLimitMs: 30_000, learnsPatience: true };
  expect(estimateMs(holds, pace)).toBe(30_000 + 5500 + 30_000 + 1000);
  expect(estimateMs(holds, { ...pace, learnsPatience: false })).toBe(4 * 30_000 + 1000);

  // Unless every caller so far has given up.
  patience.delete(edgeOf(CALLS[2]));
  expect(estimateMs(holds, pace)).toBe(5 * 1000);
});

test('a failure is repeated only if no other execution bears it out', () => {
  const failure = (id, crashed) => ({
    ...{ id, plan: [], calls: [], troubles: [], test: { result: 'failed' } },
    outcome: { format: 2, requests: [], crashed },
  });
  const all = [
    failure('a', ['x']),
    failure('b', ['x']),
    failure('c', ['y']),
    failure('d'),
    failure('e'),
  ];
  expect(unconfirmed(all, all).map(({ id }) => id)).toEqual(['c', 'd', 'e']);
});

test.each([
  ['a long search that mostly waits', {}, true],
  ['busy cores', { busyCores: 1.2 }, false],
  ['a search that will soon be over', { remainingMs: 25_000 }, false],
  ['a search that has workers enough', { workers: 4 }, false],
])('another worker, for %s', (_what, changes, expected) => {
  const outlook = { workers: 1, remainingMs: 120_000, startMs: 15_000, cores: 2, busyCores: 0.3 };
  expect(repaysAnother({ ...outlook, ...changes })).toBe(expected);
});

test("a long search's pace is not taken from its gravest plans, but a short one's is", () => {
  const factorAfter = (count, waiting) => {
    const times = new PlanTimes();
    for (let done = 0; done < count; done++)
      times.add(PLANS[0], { ms: 5000, expectedMs: 1000 }, waiting);
    return times.factor;
  };
  expect(factorAfter(20, 700)).toBe(1);
  expect(factorAfter(20, 30)).toBeGreaterThan(4);
  expect(factorAfter(26, 700)).toBeLessThan(1.5);
  expect(factorAfter(200, 700)).toBeGreaterThan(3.5);
});

test('a long run of quick plans does not hide how slow the earlier ones were', () => {
  const times = new PlanTimes();
  for (let done = 0; done < 450; done++)
    times.add(PLANS[0], { ms: done < 300 ? 4000 : 250, expectedMs: 1000 }, 600 - done);
  expect(times.factor).toBeGreaterThan(2);
});
