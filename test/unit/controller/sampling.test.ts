import fc from 'fast-check';
import { callOf, planId } from '../../../controller/analysis/search/plan';
import { exploreSuite } from '../../../controller/analysis/suite/explore-suite';
import { cleanFailure, differenceOf, extraRecord, FAILED, PASSED } from './decided';

const BOUND = {
  ...{ faults: ['error', 'reset', 'timeout', 'reply-lost'], protocols: ['postgres', 'http'] },
  ...{ services: [], operations: [], byDefault: true, prune: true, maxFaults: 1, seed: 1 },
};

const call = (id, parent, more = {}) => ({
  ...{ id, parent, operation: id, discriminator: {}, occurrence: 1, write: false, succeeded: true },
  ...{ from: 'shop', to: 'db', protocol: 'postgres', startMs: 0, endMs: 1, ...more },
});
const request = (name) => [
  call(name, null, { from: 'test', to: 'shop', protocol: 'http' }),
  ...Array.from({ length: 12 }, (_, at) => call(`${name} read ${at}`, name)),
  ...Array.from({ length: 6 }, (_, at) =>
    call(`${name} write ${at}`, name, { write: true, uncommitted: true }),
  ),
  call(`${name} commit`, name, { write: true }),
  call(`${name} rates`, name, { to: 'rates', protocol: 'http' }),
];
const CALLS = ['a', 'b', 'c', 'd', 'e'].flatMap(request);
const HEALTHY = { id: 'healthy', plan: [], calls: CALLS, troubles: [] };

const FAILS = { outcome: cleanFailure(), test: FAILED };
const RECOVERS = { outcome: differenceOf(undefined), test: PASSED };
const ERRS = { outcome: extraRecord('voucher'), test: PASSED };

/** Runs a whole search of an app that ends as `endingOf` says. Gives the plans as `KIND CALL`. */
function search(endingOf: (name: string) => object = () => FAILS, bound = {}) {
  const executions = new Map<string, object>([['healthy', HEALTHY]]);
  const ran = [];
  for (;;) {
    const { pending, pruned } = exploreSuite(executions as never, { ...BOUND, ...bound }, {});
    if (pending.length === 0) return { ran, pruned, executions };
    for (const plan of pending) {
      const [{ kind, path }] = plan;
      const name = `${kind} ${callOf(plan[0]).id}`;
      const ending = endingOf(name);
      const calls = [
        { ...path[0], parent: null, succeeded: ending !== FAILS },
        { ...path[1], parent: path[0].id, fault: kind, ending: 'abandoned', startMs: 0, endMs: 9 },
      ];
      executions.set(planId(plan), { id: planId(plan), plan, calls, troubles: [], ...ending });
      ran.push(name);
    }
  }
}
const count = ({ ran }, pattern) => ran.filter((name) => pattern.test(name)).length;

test('every call is faulted, and only what cannot outlast a cut is left to a sample', () => {
  const searched = search();
  expect(count(searched, /^error /)).toBe(100);
  expect(count(searched, /^error:40P01/)).toBe(5);
  expect(count(searched, /^(reset|reply-lost) . commit/)).toBe(10);
  expect(count(searched, /rates/)).toBe(20);
  // One read and one write for each request and cut, and one hold.
  expect(count(searched, /^(reset|reply-lost) . (read|write)/)).toBe(20);
  expect(count(searched, /^timeout . (read|write|commit)/)).toBe(5);

  expect(searched.ran.length + searched.pruned.length).toBe(430);
  for (const { plan, standIn } of searched.pruned)
    expect(searched.executions.get(standIn)).toMatchObject({ plan: [{ path: plan[0].path }] });
});

test('a sample that shows more than the first fault reopens its own class', () => {
  const searched = search((name) => (/^reply-lost b write/.test(name) ? ERRS : FAILS));
  expect(count(searched, /^reply-lost b write/)).toBe(6);
  expect(count(searched, /^reply-lost [^b] write/)).toBe(4);
});

test('a read from whose cut the app recovers reopens nothing', () => {
  const searched = search((name) => (/^reset . read/.test(name) ? RECOVERS : FAILS));
  expect(searched.ran).toEqual(search().ran);
});

test.each(['reset', 'error:40P01'])('inside a transaction, to recover from %s does', (kind) => {
  const searched = search((name) => (name.startsWith(`${kind} b write`) ? RECOVERS : FAILS));
  expect(count(searched, new RegExp(`^${kind} b write`))).toBe(6);
});

test('a call whose failure is swallowed is cut too, whatever the seed', () => {
  const property = fc.property(fc.nat(), fc.nat(11), (seed, at) => {
    const endings = { [`error c read ${at}`]: RECOVERS, [`reset c read ${at}`]: ERRS };
    expect(search((name) => endings[name] ?? FAILS, { seed }).ran).toContain(`reset c read ${at}`);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});

test('the seed alone chooses the sample', () => {
  expect(search(undefined, { seed: 2 }).ran).toEqual(search(undefined, { seed: 2 }).ran);
  expect(search(undefined, { seed: 2 }).ran).not.toEqual(search().ran);
});

test('a cut that the user names is tried everywhere, and with --no-prune so is a hold', () => {
  expect(count(search(undefined, { byDefault: false }), /^(reset|reply-lost)/)).toBe(200);
  expect(search(undefined, { prune: false }).ran).toHaveLength(430);
});

test('shards together run what one search does', () => {
  const endingOf = (name) => (/^reset [ad] read/.test(name) ? ERRS : FAILS);
  const shards = [1, 2, 3].flatMap((index) => search(endingOf, { shard: { index, count: 3 } }).ran);
  expect(shards.sort()).toEqual(search(endingOf).ran.sort());
});
