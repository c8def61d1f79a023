import fc from 'fast-check';
import { mayBeRetried, quietForMissing } from '../../../controller/analysis/late-work/awaited';
import { withCallbacks } from '../../../controller/analysis/late-work/callbacks';
import { expectedCalls } from '../../../controller/analysis/late-work/lessons';
import { originsOf, STAGGER_MS } from '../../../controller/analysis/late-work/origins';
import { Footprints, greatestLateness } from '../../../controller/analysis/late-work/stragglers';
import { NO_LATE_LESSONS } from '../../../controller/model/late-work';
import { HealthySeries } from '../../../controller/runtime/healthy/healthy-series';
import { learnLateWork } from '../../../controller/runtime/healthy/late-work';
import { ClueLog } from '../../../controller/runtime/sidecars/clue-log';
import { claimIn } from '../../../wire/protocols/claims';
import { call, REFUSED } from './records';

const SEEDED = { seed: 14, numRuns: 50 };

const ORDER = call('a', 'test shop POST /orders', 0, 10);
const mailAt = (time, more = {}) =>
  call(`a/${time}`, 'shop mail POST /mails', time, time + 5, more);
const late = (record, values = []) => ({ ...record, cause: record.parentKey, values });
const trailOf = (leads, lateCalls, values = []) => ({ leads, lateCalls, values, backlog: [] });

describe('an execution waits', () => {
  const mails = [mailAt(30), mailAt(3010)];
  const expected = expectedCalls(
    trailOf(
      [ORDER],
      mails.map((it) => late(it)),
    ),
    [],
    () => 0,
  );
  const wait = (leads, made) =>
    quietForMissing(
      trailOf(
        leads,
        made.map((it) => late(it)),
      ),
      [ORDER, ...made],
      {
        ...NO_LATE_LESSONS,
        expected,
      },
    );

  test('for a late call of the healthy run until it has come, and only if its cause has', () => {
    expect(wait([ORDER], [mailAt(30)])).toBeGreaterThan(3000);
    expect(wait([ORDER], mails)).toBe(0);
    expect(wait([], [])).toBe(0);
  });

  test('for no call whose own cause is still to come', () => {
    const again = call('b', 'test shop POST /orders', 100, 110);
    const both = [late(mailAt(30)), late(call('b/c', 'shop mail POST /mails', 130, 135))];
    const lessons = {
      ...NO_LATE_LESSONS,
      expected: expectedCalls(trailOf([ORDER, again], both), [], () => 0),
    };
    const afterOneMail = (leads) => quietForMissing(trailOf(leads, both.slice(0, 1)), [], lessons);
    expect(afterOneMail([ORDER])).toBe(0);
    expect(afterOneMail([ORDER, again])).toBeGreaterThan(0);
  });

  test('for twice the calls after a doubled write, but not after one more poll', () => {
    const again = call('b', 'test shop POST /orders', 100, 110);
    expect(wait([ORDER, again], mails)).toBeGreaterThan(3000);
    const polls = [ORDER, again].map((it) => ({ ...it, write: false }));
    expect(wait(polls, mails)).toBe(0);
  });

  test('for a whole poll after a row that may be a job, however soon the healthy runs had it', () => {
    const insert = call('a/1', 'shop db INSERT INTO jobs', 2, 4);
    const row = (handover) => ({ ...insert, kind: 'message', queued: { handover } });
    const waitAfter = (lead) => {
      const delivery = late(call('a/1/job', 'db worker deliver the job jobs', 20, 21));
      const lessons = { expected: expectedCalls(trailOf([lead], [delivery]), [], () => 0) };
      return quietForMissing(trailOf([lead], []), [], lessons, 5000);
    };
    expect(waitAfter(row('perhaps-polled'))).toBe(5000);
    expect(waitAfter(row('fleeting'))).toBeLessThan(1000);
  });

  test('without taking a retry for the call that is still to come', () => {
    expect(wait([ORDER], [mailAt(30, REFUSED), mailAt(500)])).toBeGreaterThan(3000);
  });

  test('for the retry of a failed call only where no caller was waiting', () => {
    expect(mayBeRetried([ORDER, mailAt(30, REFUSED)])).toBe(true);
    expect(mayBeRetried([ORDER, mailAt(30, REFUSED), mailAt(500)])).toBe(false);
    expect(mayBeRetried([ORDER, mailAt(2, REFUSED)])).toBe(false);
  });
});

test('a write back into the app is a callback only if its sender had answered', () => {
  const charge = call('a/b', 'shop bank POST /charges', 1, 8);
  const isCallback = (other) => withCallbacks([ORDER, charge, other]).at(-1).callback === true;
  expect(isCallback(call('a/b/c', 'bank shop POST /hooks', 50, 60))).toBe(true);
  expect(isCallback(call('a/b/c', 'bank shop POST /hooks', 2, 5))).toBe(false);
  expect(isCallback(call('a/b/c', 'bank mail POST /mails', 50, 60))).toBe(false);
  expect(isCallback(mailAt(50))).toBe(false);
});

test('a timer is put down to the request that it keeps its distance to, whatever the jitter', () => {
  const jitter = fc.integer({ min: 0, max: 150 });
  const cases = [fc.nat(3), fc.integer({ min: 20, max: 3000 }), jitter, jitter];
  const property = fc.property(...cases, (cause, afterMs, ...jitters) => {
    const [usual, staggered] = [100, 100 + STAGGER_MS].map((gap, run) => {
      const entries = ['a', 'b', 'c', 'd'].map((key, at) =>
        call(key, `test shop POST /${key}`, at * gap, at * gap + 10),
      );
      const mail = mailAt(entries[cause].endedAt + afterMs + jitters[run], { uncertain: true });
      return { records: [], trail: trailOf(entries, [late(mail)]) };
    });
    const [origin] = originsOf(usual, staggered);
    expect(origin.entry.operation).toBe(`^POST /${'abcd'[cause]}$`);
  });
  fc.assert(property, SEEDED);
});

test('where no request was put off, a late call stays with the write that it was put down to', () => {
  const watched = (readAt) => {
    const order = { ...ORDER, write: true };
    const read = call('b', 'test shop GET /orders', readAt, readAt + 10, { write: false });
    const mail = mailAt(readAt + 400, { uncertain: true });
    return { records: [], trail: trailOf([order, read], [late(mail)]) };
  };
  const [origin] = originsOf(watched(100), watched(130));
  expect(origin.entry.operation).toBe('^POST /orders$');
});

test('a timer that a delayed request hides is looked for again, with a longer delay', async () => {
  const timerMs = 100 + STAGGER_MS;
  const runWith = (staggerMs) => {
    const next = call('b', 'test shop GET /orders', 100 + staggerMs, 110 + staggerMs);
    const isHidden = next.startedAt <= timerMs && timerMs <= next.endedAt;
    const mails = isHidden ? [] : [late(mailAt(timerMs, { uncertain: true }))];
    return { records: [], sightings: [], trail: trailOf([ORDER, next], mails) };
  };
  const series = new HealthySeries(
    { record: async (_plan, { lateWork }) => runWith(lateWork.staggerMs) },
    { config: { features: { lateWork: true }, given: {}, idle: '0s' } },
  );
  series.runAgain = async () => runWith(0);

  await learnLateWork(series, runWith(0));
  expect(series.lessons.lateWork.origins).toMatchObject([
    { entry: { operation: '^POST /orders$' } },
  ]);
});

test('the backlog is the same in whatever order two sidecars are heard', () => {
  const terms = { queue: 'mails', handover: 'pushed' };
  const fromShop = ['m', 'n', 'o'].flatMap((key) => [
    { type: 'lead', lead: { key, ties: [key === 'o' ? 'other' : 'same'] }, values: [] },
    { type: 'queued', key, terms },
  ]);
  const fromWorker = [
    { type: 'handled', tie: 'same', againInMs: 0 },
    { type: 'handled', tie: 'same' },
    { type: 'handled', tie: 'other' },
  ];
  const property = fc.property(fc.array(fc.boolean(), { minLength: 9 }), (turns) => {
    const log = new ClueLog();
    const [shop, worker] = [[...fromShop], [...fromWorker]];
    const heard = turns.flatMap((isShop) => (isShop ? shop : worker).splice(0, 1));
    for (const clue of [...heard, ...shop, ...worker]) log.add(clue);
    expect(log.backlog.map(({ lead }) => lead.key)).toEqual(['n']);
  });
  fc.assert(property, SEEDED);
});

describe("an earlier execution's work is known", () => {
  const CONSTANT = 7;
  function afterFault() {
    const footprints = new Footprints();
    const recent = [];
    for (const [id, more] of [[1], [2], [3, REFUSED]]) {
      const records = [ORDER, mailAt(2, { request: { body: `order ${id}` }, ...more })];
      const traffic = { records, trail: trailOf([], [], [CONSTANT, id]) };
      recent.push(footprints.add(traffic, id === 3, recent));
      if (id < 3) footprints.countHealthy(traffic);
    }
    const origins = (records, lateCalls) =>
      footprints
        .within({ records: [ORDER, mailAt(2), ...records], trail: trailOf([], lateCalls) }, recent)
        .flatMap(({ origins }) => origins.map((origin) => recent.indexOf(origin)));
    return origins;
  }
  const refund = call('a/r', 'shop bank POST /refunds', 90, 95);

  test('by an id that only it had, but not by a constant', () => {
    expect(afterFault()([refund], [late(refund, [3])])).toEqual([2]);
    expect(afterFault()([refund], [late(refund, [CONSTANT, 4])])).toEqual([]);
  });

  test('by one call too many of a kind that failed in it, even within a request', () => {
    expect(afterFault()([mailAt(90)], [late(mailAt(90))])).toEqual([2]);
    expect(afterFault()([mailAt(3, { request: { body: 'order 3' } })], [])).toEqual([2]);
    expect(afterFault()([], [])).toEqual([]);
  });

  test('by its id in a call that failed in it, though this execution has retries of its own', () => {
    const records = [mailAt(50, REFUSED), mailAt(90)];
    expect(afterFault()(records, [late(mailAt(90), [3])])).toEqual([2]);
    expect(afterFault()(records, [late(mailAt(90), [2])])).toEqual([]);
    expect(afterFault()(records, [late(mailAt(90), [4])])).toEqual([]);
  });

  test("but not by a constant that only a run of unmarked requests had, such as a mail's sender", () => {
    const footprints = new Footprints();
    const suite = { records: [], trail: trailOf([], [late(mailAt(90), [CONSTANT])], [CONSTANT]) };
    const recent = [footprints.add(suite, false, [])];
    footprints.countHealthy(suite);
    footprints.add({ records: [ORDER], trail: trailOf([], []) }, false, recent);
    const mailing = (call) => ({
      records: [ORDER, call],
      trail: trailOf([], [late(call, [CONSTANT])]),
    });
    expect(footprints.within(mailing(mailAt(90)), recent)).toEqual([]);
    expect(footprints.within(mailing(refund), recent)).toHaveLength(1);
  });

  test('but not by one call too many whose cause was doubled too', () => {
    const again = call('b', 'test shop POST /orders', 50, 60);
    const mail = call('b/c', 'shop mail POST /mails', 90, 95);
    expect(afterFault()([again, mail], [late(mail)])).toEqual([]);
    expect(afterFault()([again, mail], [late(mail, [3])])).toEqual([2]);
  });

  test("nor by the calls of a race's second request, though the first is refused", () => {
    const second = call('a/2', 'test shop POST /other', 50, 60, { second: true, write: false });
    const refused = { ...second, ...REFUSED, fault: undefined };
    expect(afterFault()([refused, mailAt(90)], [late(mailAt(90))])).toEqual([]);
  });

  test('nor by a call of a job that such a cause has queued', () => {
    const again = call('b', 'test shop POST /orders', 50, 60);
    const job = call('b/j', 'broker shop DELIVER mails', 70, 71, { write: false, delivery: true });
    const mail = call('b/j/c', 'shop mail POST /mails', 90, 95);
    expect(afterFault()([again, job, mail], [late(mail)])).toEqual([]);
  });
});

test.each([
  ['overtaken by the end', { ending: 'unfinished', attribution: 'inferred' }, 0],
  ['cut beside the fault', { ending: 'reset', attribution: 'elimination' }, 0],
  ['faulted', { ...REFUSED, attribution: 'elimination' }, 1],
])("a timer's call that was %s, and comes again", (_how, more, count) => {
  const footprints = new Footprints();
  const tick = call('a/t', 'worker db UPDATE clock', 90, 95);
  const traffic = { records: [ORDER, { ...tick, ...more }], trail: trailOf([], []) };
  const recent = [footprints.add(traffic, true, [])];
  expect(footprints.between(trailOf([], [late(tick)]), recent)).toHaveLength(count);
});

test.each([
  ['SELECT * FROM public."Mails" WHERE sent = ? LIMIT ? FOR UPDATE SKIP LOCKED', 'mails'],
  ['UPDATE t SET s = ? WHERE id = (SELECT id FROM t FOR UPDATE SKIP LOCKED) RETURNING *', 't'],
  ['SELECT id, body FROM jobs WHERE done = ? ORDER BY id', 'jobs'],
  ['DELETE FROM outbox RETURNING *', 'outbox'],
  ['SELECT * FROM jobs WHERE id = ?', undefined],
  ['SELECT count(*) FROM jobs', undefined],
  ['UPDATE jobs SET done = ?', undefined],
  ['SELECT * FROM orders WHERE status = ?', 'orders'],
  ['SELECT "J"."id" FROM "work" "J" WHERE "J"."id" IN (?)', undefined],
  [
    'WITH n AS (SELECT id FROM q.work j WHERE NOT EXISTS (SELECT ? FROM q.paused) FOR UPDATE OF j SKIP LOCKED) UPDATE q.work SET a = ? FROM n',
    'work',
  ],
  [
    'SELECT * FROM work WHERE lane IN (SELECT id FROM lanes FOR UPDATE SKIP LOCKED) FOR UPDATE SKIP LOCKED',
    'work',
  ],
])('%s may take jobs from %s', (operation, table) => {
  expect(claimIn(operation)?.table).toBe(table);
});

test('a straggler is as late as when it came, however long the next execution then ran', () => {
  const origins = [{ endedAt: 1000 }];
  const heard = [1400, 2500].map((heardAt) => ({ call: { heardAt }, origins }));
  const recorded = { call: {}, origins };
  expect(greatestLateness([...heard, recorded], 30_000)).toBe(1500);
  expect(greatestLateness([recorded], 30_000)).toBe(29_000);
});
