import {
  hasAllComeAgain,
  isOverAtReply,
  mayBeRetried,
  pollingMs,
  quietForMissing,
} from '../../../controller/analysis/late-work/awaited';
import {
  countOverAtReply,
  expectedCalls,
  seenLateIn,
} from '../../../controller/analysis/late-work/lessons';
import { isUsedByApp } from '../../../controller/analysis/late-work/job-tables';
import { RetryHabits } from '../../../controller/analysis/late-work/retry-habits';
import { steadyPolls } from '../../../controller/analysis/late-work/timers';
import { beforeFailedRequest, joined } from '../../../controller/analysis/screening/checkpoints';
import { wroteAsHealthy } from '../../../controller/analysis/screening/stand-ins';
import { NO_LATE_LESSONS } from '../../../controller/model/late-work';
import { call, REFUSED } from './records';

const ORDER = call('a', 'test shop POST /orders', 0, 10);
const mailAt = (time, more = {}) =>
  call(`a/${time}`, 'shop mail POST /mails', time, time + 2, more);
const late = (record) => ({ ...record, cause: record.parentKey, values: [] });
const trailOf = (lateCalls, leads = [ORDER]) => ({
  leads,
  lateCalls: lateCalls.map(late),
  values: new Set<number>(),
  backlog: [],
});

test('the next request is let in early only after two healthy runs with no work past the reply', () => {
  const isOverAfter = (...runs) => {
    const overAtReply = runs.reduce((known, run) => countOverAtReply(run, known), {});
    return isOverAtReply([ORDER], { ...NO_LATE_LESSONS, overAtReply });
  };
  const [prompt, tardy] = [2, 30].map((time) => ({ records: [ORDER, mailAt(time)] }));
  const queueing = { ...prompt, trail: trailOf([], [ORDER, { ...mailAt(2), kind: 'message' }]) };
  expect(isOverAfter(prompt, prompt)).toBe(true);
  for (const runs of [[prompt], [prompt, tardy], [tardy, prompt], [queueing, queueing]])
    expect(isOverAfter(...runs)).toBe(false);
});

test('a call that came just after the reply is not waited for once it has come just before', () => {
  const waitFor = (healthyAt, made) => {
    const mail = mailAt(healthyAt);
    const expected = expectedCalls(trailOf([mail]), [], () => 0, [ORDER, mail]);
    return quietForMissing(trailOf([]), [ORDER, ...made], { ...NO_LATE_LESSONS, expected });
  };
  expect(waitFor(12, [mailAt(5)])).toBe(0);
  expect(waitFor(12, [])).toBeGreaterThan(0);
  expect(waitFor(12, [mailAt(5, REFUSED)])).toBeGreaterThan(0);
  expect(waitFor(3000, [mailAt(5)])).toBeGreaterThan(3000);
});

test('a second watch goes on for a late call, though the request makes one just like it', () => {
  const [own, timed] = [mailAt(5), mailAt(3000)];
  const seenLate = seenLateIn({ records: [ORDER, own, timed], trail: trailOf([timed]) } as never);
  const lessons = { ...NO_LATE_LESSONS, seenLate };
  expect(hasAllComeAgain(trailOf([]), [ORDER, own], lessons)).toBe(false);
  expect(hasAllComeAgain(trailOf([timed]), [ORDER, own, timed], lessons)).toBe(true);
  expect(hasAllComeAgain(trailOf([]), [], NO_LATE_LESSONS)).toBe(false);
});

test('a retry is no longer waited for after four different calls had none, unless any had one', () => {
  const failing = (path) => [ORDER, call('a/1', `shop depot GET /${path}`, 30, 32, REFUSED)];
  const waitsAfter = (...runs) => {
    const habits = new RetryHabits();
    for (const records of runs) habits.add(records);
    return mayBeRetried(failing('labels'), habits.neverRetry);
  };
  const four = ['stock', 'prices', 'taxes', 'zones'].map(failing);
  const retried = [...failing('rates'), call('a/2', 'shop depot GET /rates', 900, 902)];
  expect(waitsAfter(...four)).toBe(false);
  expect(waitsAfter(...Array(4).fill(four[0]))).toBe(true);
  expect(waitsAfter(retried, ...four)).toBe(true);
});

test('the time for which a test polls in vain counts as waited, unless its reads set off calls', () => {
  const poll = call('p', 'test mail GET /inbox', 4000, 4032, { write: false });
  expect(pollingMs([ORDER, mailAt(30), poll])).toBe(4000);
  expect(pollingMs([ORDER, mailAt(30), poll, call('p/1', 'mail db SELECT', 4001, 4002)])).toBe(0);
});

test.each([
  ['an even pace to the end', [5, 15, 25], 'elimination', 3],
  ['a pace that slows, as retries do', [5, 12, 26], 'elimination', 0],
  ['an end of their own', [5, 10, 15], 'elimination', 0],
  ['one repeat', [12, 24], 'elimination', 0],
  ["the test's ids", [5, 15, 25], 'value', 0],
])(
  'calls with %s in a watch of 30 s: %j, %s, give %d polls',
  (_what, seconds, attribution, count) => {
    const calls = seconds.map((second) => mailAt(0, { heardAt: 1000 * second, attribution }));
    expect(steadyPolls({ ...trailOf(calls), testEndedAt: 0 }, 30_000)).toHaveLength(count);
  },
);

test("a read of a jobs table is the app's own only if more than its time ties it to the test", () => {
  const isUsedAfter = (attribution) => {
    const read = call('a/1', 'worker db SELECT id FROM jobs', 30, 31, {
      protocol: 'postgres',
      write: false,
      attribution,
    });
    return isUsedByApp(
      { table: 'jobs' } as never,
      { records: [ORDER, read], sightings: [] } as never,
    );
  };
  expect(['inferred', 'elimination'].map(isUsedAfter)).toEqual([true, false]);
});

describe('a checkpoint', () => {
  const cart = [call('c', 'test shop POST /cart', -9, -5), call('c/1', 'shop db INSERT', -8, -7)];
  const insert = call('a/1', 'shop db INSERT', 1, 2, REFUSED);
  const recording = {
    ...{ troubles: [], crashes: [], blindSpots: [], sightings: [], declared: {}, atRest: true },
    records: [...cart, ORDER, insert],
    storesRead: ['db'],
    stateChanges: [{ entryKey: 'c' }],
    period: { from: 1, to: 2 },
  };
  const withCall = (other) => ({ records: [...recording.records, other] });

  test('keeps what came before the failed request, for the next try of it', () => {
    const rest = {
      records: [ORDER],
      stateChanges: [{ entryKey: 'a' }],
      period: { from: 3, to: 4 },
    };
    expect(joined(beforeFailedRequest(recording), { ...recording, ...rest })).toMatchObject({
      records: [...cart, ORDER],
      stateChanges: [{ entryKey: 'c' }, { entryKey: 'a' }],
      period: { from: 1, to: 4 },
    });
  });

  test.each([
    ['changed a row', { stateChanges: [{ entryKey: 'a' }] }],
    ['wrote where nothing is read', withCall(mailAt(5))],
    ['went on after its reply', withCall(call('a/2', 'shop db SELECT', 20, 21, { write: false }))],
    ['used an unread connection', { blindSpots: [{}] }],
    ['left a job waiting', { pendingWork: [{}] }],
    ['may have changed an observation', { declared: { orders: [] } }],
    ['killed its service', { crashes: [{}] }],
    ['did not have the fault', withCall(call('z', 'test shop GET /orders', 20, 21))],
  ])('is not taken after a request that %s', (_what, difference) => {
    expect(beforeFailedRequest({ ...recording, ...difference })).toBeUndefined();
  });

  test('gives no verdict if the app then skips a write that came before the fault', () => {
    const [charge, read, mail] = ['charge', 'read', 'mail'].map((id, at) => ({
      ...{ id, parent: 'order', write: id !== 'read' },
      ...{ startMs: 10 * at, endMs: 10 * at + 5 },
    }));
    const wrote = (calls) =>
      wroteAsHealthy(
        { plan: [{ path: [read] }], calls } as never,
        { calls: [charge, read, mail] } as never,
      );
    expect([wrote([charge, read]), wrote([read])]).toEqual([true, false]);
  });
});
