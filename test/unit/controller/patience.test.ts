import { patienceIn, timeToGiveUp } from '../../../controller/analysis/search/patience';
import { BUY, differenceOf, executionOf, FAILED, faultAt, pathOf } from './decided';

const queryOf = (operation, more = {}) => {
  const [entry, query] = pathOf(BUY, { to: 'db', protocol: 'postgres', operation, ...more });
  return { ...query, parent: entry.id };
};
const ENTRY = { ...pathOf(BUY)[0], parent: null, ending: 'abandoned', startMs: 0, endMs: 29_000 };
const HELD = { ...queryOf('INSERT INTO orders'), ending: 'hold-limit', startMs: 0, endMs: 30_000 };
const HEALTHY = { calls: [ENTRY, HELD, queryOf('INSERT INTO mails')] };

test.each([
  ['a retry', queryOf('INSERT INTO orders', { occurrence: 2 }), 6000],
  ['the usual next step', queryOf('INSERT INTO mails'), 6000],
  ['a traced fallback', { ...queryOf('INSERT INTO alerts'), attribution: 'trace' }, 6000],
  ["a timer's call", queryOf('UPDATE schedules SET ran_at = now()'), undefined],
])(
  'whether %s shows that a caller has given up on a call that is still open',
  (_, next, afterMs) => {
    const calls = [ENTRY, HELD, { ...next, startMs: 6000, endMs: 6005 }];
    expect(timeToGiveUp(HELD, { calls }, HEALTHY)).toBe(afterMs);
  },
);

test('a hang stands for other holds only if no call beside it could be a fallback', () => {
  const lessonOf = (...beside) => {
    const hang = executionOf([faultAt(HELD, 'timeout')], differenceOf(), FAILED);
    const calls = [ENTRY, { ...HELD, fault: 'timeout' }, ...beside];
    const [lesson] = patienceIn(new Map([[hang.id, { ...hang, calls }]])).values();
    return lesson;
  };
  expect(lessonOf()).toEqual({ wasCut: true, harmedIn: expect.any(String) });
  expect(lessonOf({ ...queryOf('INSERT INTO alerts'), startMs: 2000 })).toEqual({ wasCut: true });
});
