import fc from 'fast-check';
import { holdsThatWouldHang } from '../../../controller/analysis/search/patience';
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
const HEALTHY = { id: 'healthy', plan: [], troubles: [] };

const FAILS = { outcome: cleanFailure(), test: FAILED };
const RECOVERS = { outcome: differenceOf(undefined), test: PASSED };
const RESENDS = { ...RECOVERS };
const FINISHES_JOB = { ...RECOVERS };
const ERRS = { outcome: extraRecord('voucher'), test: PASSED };

/** Runs a whole search of an app that ends as `endingOf` says. Gives the plans as `KIND CALL`. */
function search(endingOf: (name: string) => object = () => FAILS, bound = {}, healthy = CALLS) {
  const executions = new Map<string, object>([['healthy', { ...HEALTHY, calls: healthy }]]);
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
        {
          ...path.at(-1),
          parent: path.at(-2).id,
          fault: kind,
          ending: 'abandoned',
          startMs: 0,
          endMs: 9,
        },
      ];
      if (ending === FINISHES_JOB)
        calls.push(...healthy.filter(({ parent }) => parent === path[1].id));
      if (ending === RESENDS)
        calls.push({ ...path[1], id: 'again', parent: path[0].id, succeeded: true });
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
  // For each request, one write gets both cuts, one read gets one, and one call is held.
  expect(count(searched, /^(reset|reply-lost) . write/)).toBe(10);
  expect(count(searched, /^(reset|reply-lost) . read/)).toBe(5);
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

describe("a request's jobs", () => {
  const job = (name) => [
    call(name, 'a', { from: 'db', to: 'worker', delivery: true }),
    ...Array.from({ length: 20 }, (_, at) =>
      call(`${name} read ${at}`, name, { from: 'worker', startMs: at }),
    ),
    call(`${name} commit`, name, { from: 'worker', write: true, startMs: 20 }),
  ];
  const healthy = [...request('a'), ...job('index'), ...job('mail')];
  const searchWith = (own) =>
    search((name) => own(name) ?? (/index|mail/.test(name) ? RECOVERS : FAILS), {}, healthy);

  test('each have a sample of their reads cut, if an error ends them', () => {
    const searched = searchWith(() => undefined);
    expect(count(searched, /^reset index read/)).toBe(2);
    expect(count(searched, /^reset mail read/)).toBe(2);
  });

  test('have each read cut that they go on after', () => {
    const searched = searchWith((name) => (/^error index/.test(name) ? FINISHES_JOB : undefined));
    expect(count(searched, /^reset index read/)).toBe(20);
  });

  test('have all their reads cut once a cut has done harm to that job', () => {
    const searched = searchWith((name) => (/^reset mail/.test(name) ? ERRS : undefined));
    expect(count(searched, /^reset mail read/)).toBe(20);
    expect(count(searched, /^reset index read/)).toBe(2);
  });
});

describe('an app that swallows every failed read', () => {
  const healthy = [...'abcdefghij'].flatMap(request);
  const cutsOf = (ofCut) => {
    const endingOf = (name) =>
      /^error . read/.test(name) ? RECOVERS : /^reset . read/.test(name) ? ofCut(name) : FAILS;
    return count(search(endingOf, {}, healthy), /^reset . read/);
  };

  test('has only a sample cut, if its client sends each cut read again', () => {
    expect(cutsOf(() => RESENDS)).toBe(10);
  });

  test('has every read cut, if one of the sample is not sent again', () => {
    expect(cutsOf((name) => (name.startsWith('reset d') ? RECOVERS : RESENDS))).toBe(120);
  });
});

describe('a loop of writes outside any transaction', () => {
  const [entry] = request('a');
  const turns = Array.from({ length: 20 }, (_, at) =>
    call(`turn ${at}`, 'a', {
      ...{ write: true, operation: 'INSERT INTO tags (name) VALUES (?)', occurrence: at + 1 },
    }),
  );

  test('gets an error at every turn, and cuts at a sample', () => {
    const searched = search(undefined, {}, [entry, ...turns]);
    expect(count(searched, /^error turn/)).toBe(20);
    expect(count(searched, /^reply-lost turn/)).toBe(4);
  });

  test('is cut at every turn once a cut has done harm', () => {
    const endingOf = (name) => (name.startsWith('reply-lost') ? ERRS : FAILS);
    expect(count(search(endingOf, {}, [entry, ...turns]), /^reply-lost turn/)).toBe(20);
  });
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

test('a caller that never gives up is held once for each request', () => {
  const { executions, pruned } = search();
  const holdsAt = (name) =>
    [...executions.values(), ...pruned]
      .map(({ plan }) => plan)
      .filter(
        ([fault]) => fault?.kind === 'timeout' && callOf(fault).id.startsWith(`${name} read`),
      );
  const [probe, ...others] = holdsAt('a');
  const known = new Map([...executions].filter(([, { plan }]) => plan[0]?.kind !== 'timeout'));
  const calls = [
    { ...callOf(probe[0]), fault: 'timeout', ending: 'hold-limit', startMs: 0, endMs: 9 },
  ];
  known.set(planId(probe), { id: planId(probe), plan: probe, calls, troubles: [], ...FAILS });

  const pending = [...others, ...holdsAt('b'), ...holdsAt('c')];
  const spared = holdsThatWouldHang(pending, known as never).map(({ plan }) => plan);
  const left = pending.filter((plan) => !spared.includes(plan));
  expect(left.map(([{ path }]) => path[0].id)).toEqual(['b', 'c']);
});
