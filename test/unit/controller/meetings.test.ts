import fc from 'fast-check';
import { ownerOf, suspectsIn } from '../../../controller/analysis/interpret/meetings';
import { call } from './records';

const RATE = { from: 'shop', to: 'bank', protocol: 'http', operation: 'GET /rate' };
const ARMED_MS = 2000;

/** A run of one request, which a poller with that period met `amid` times. */
function run(periodMs, busyMs, amid, isSuspect = true) {
  const apart = Math.round((ARMED_MS - busyMs) / periodMs);
  const asNoise = isSuspect ? 0 : amid;
  return {
    armedMs: ARMED_MS,
    durationMs: 10 * ARMED_MS,
    records: [call('a', 'test shop POST /buy', 0, busyMs), ...Array(amid - asNoise).fill(RATE)],
    sightings: [{ ...RATE, reason: 'noise', count: apart + asNoise, amid: asNoise }],
  };
}

test('a suspect is the call of a poller that came amid a request, and is not yet known', () => {
  expect(suspectsIn(run(500, 100, 1, false), [RATE], [])).toEqual([RATE]);
  expect(suspectsIn(run(500, 100, 0, false), [RATE], [])).toEqual([]);
  expect(suspectsIn(run(500, 100, 1, false), [RATE], [RATE])).toEqual([]);
  expect(suspectsIn(run(500, 100, 1, false), [], [])).toEqual([]);
});

test.each([
  [2000, [1, 1, 1], 'request'],
  [2000, [1, 0], 'poller'],
  [400, [1, 1, 1], undefined],
  [400, [1, 1, 2, 1, 1], 'request'],
  [400, [1, 1, 1, 0], 'poller'],
  [20, [6, 6, 5, 6, 6, 5, 5], undefined],
  [20, [6, 6, 5, 6, 6, 5, 5, 6], 'either'],
  [20, [25, 25, 26, 25, 25], 'request'],
])(
  'beside a poller of %d ms, a call that requests of 100 ms make %j times belongs to: %s',
  (periodMs, counts, owner) => {
    const runs = counts.map((count, index) => run(periodMs, 100, count, index > 0));
    expect(ownerOf(RATE, runs)).toBe(owner);
  },
);

test("a poller's call never becomes the request's own because the machine grew busy", () => {
  const slowRuns = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(fc.integer({ min: 40, max: 300 }), slowRuns, (periodMs, periods) => {
      const quick = run(periodMs, periodMs / 10, 1, false);
      const slow = periods.map((count) => run(periodMs, count * periodMs, count));
      expect(ownerOf(RATE, [quick, ...slow])).not.toBe('request');
    }),
    { seed: 1 },
  );
});
