import { earlyReadsIn } from '../../../controller/analysis/outcome/history/racing-reads';
import { call, REFUSED, tracesOf } from './records';

const ORDER = call('a', 'test shop POST /orders', 0, 10);
const QUEUED = call('a/q', 'shop broker PUBLISH jobs', 2, 4);
const job = (key, startedAt, endedAt) =>
  call(key, 'broker worker DELIVER jobs', startedAt, endedAt, { delivery: true });
const saying = (body) => ({ request: { body } });

/** Which of the reads at these times come too early to be compared. */
function earlyAt(times, caused, testPassed = true) {
  const reads = times.map((at) =>
    call(`${at}`, 'test shop GET /order', at - 1, at, { write: false }),
  );
  const traces = tracesOf([ORDER, ...caused, ...reads].sort((a, b) => a.startedAt - b.startedAt));
  return [...earlyReadsIn(traces, testPassed)].map(Number);
}

describe('after a retry on a timer', () => {
  const retried = [
    call('a/1', 'shop mail POST /labels', 20, 25, REFUSED),
    call('a/2', 'shop mail POST /labels', 500, 505),
  ];

  test('a read is compared, though its request has other work to come', () => {
    const reminder = call('a/3', 'shop mail POST /reminders', 3000, 3005);
    expect(earlyAt([15, 100, 1500], [...retried, reminder])).toEqual([100]);
  });

  test('a read that the test failed on is compared, if only Heckler ended the wait', () => {
    const hung = [{ ...retried[0], ending: 'hold-limit' }, retried[1]];
    expect(earlyAt([100], hung, false)).toEqual([]);
    expect(earlyAt([100], hung, true)).toEqual([100]);
    expect(earlyAt([100], retried, false)).toEqual([100]);
  });

  test('the step that follows at once is waited for', () => {
    const noted = call('a/3', 'shop db POST /notes', 520, 560);
    expect(earlyAt([540, 600], [...retried, noted])).toEqual([540]);
  });
});

describe('in a job', () => {
  const failed = [
    QUEUED,
    job('a/q/1', 20, 40),
    call('a/q/1/c', 'worker bank POST /charges', 25, 30, { ...REFUSED, ...saying('at 25') }),
  ];

  test.each(['a/q/2', 'a/q/1/again/2'])(
    'that runs again as %s, a read is early until the webhook that it causes has ended',
    (key) => {
      const again = [
        call('a/q/1/again', 'worker broker PUBLISH jobs', 32, 34),
        job(key, 1000, 1020),
        call(`${key}/c`, 'worker bank POST /charges', 1005, 1010, saying('at 1005')),
        call(`${key}/c/h`, 'bank shop POST /hooks', 2000, 2050, { callback: true }),
        call('a/r', 'shop mail POST /reminders', 4000, 4005),
      ];
      expect(earlyAt([500, 1500, 3000], [...failed, ...again])).toEqual([500, 1500]);
    },
  );

  test('a like call for another thing is no retry', () => {
    const prices = [
      QUEUED,
      job('a/q/1', 20, 900),
      call('a/q/1/a', 'worker prices GET /prices/1', 25, 30, REFUSED),
      call('a/q/1/b', 'worker prices GET /prices/2', 35, 40),
    ];
    expect(earlyAt([500], prices)).toEqual([]);
  });

  test("another message's job is no retry", () => {
    const other = [
      call('a/p', 'shop broker PUBLISH jobs', 5, 7),
      job('a/p/1', 1000, 1020),
      call('a/p/1/c', 'worker bank POST /charges', 1005, 1010, saying('another')),
    ];
    expect(earlyAt([500], [...failed, ...other])).toEqual([]);
  });
});

test("a read is early while a worker's call is held for other work to pass it, and not a request's", () => {
  const held = { held: true, fault: 'overtaken' };
  const ofJob = [QUEUED, job('a/q/j', 20, 400), call('a/q/j/1', 'worker db COMMIT', 30, 300, held)];
  expect(earlyAt([25, 100, 350, 500], ofJob)).toEqual([100, 350]);
  expect(earlyAt([5], [call('a/1', 'shop db COMMIT', 2, 8, held)])).toEqual([]);
});
