import { harmOf } from '../../../controller/analysis/outcome/outcome-id';
import { fieldsToComeIn } from '../../../controller/analysis/outcome/snapshot/fields-to-come';
import { call, REFUSED } from './records';
import { learnFrom, request, snapshot } from './snapshots';

const STORED = { protocol: 'postgres' };
const noting = (key, startedAt, more) =>
  call(key, 'worker db UPDATE orders SET receipt_key = ?', startedAt, startedAt + 2, {
    ...STORED,
    ...more,
  });

/** The harm of a read at 50 ms that shows `order`, where the healthy one has a receipt. */
function harmOfShowing(order, write) {
  const records = [
    call('a', 'test shop POST /orders', 0, 10),
    call('a/job', 'db worker deliver the job receipts', 20, 200, { delivery: true }),
    write,
  ];
  const reading = (run, body, toCome = []) => {
    const read = request('shop GET /order', { total: 10, state: 'paid', ...body });
    return snapshot(run, [{ ...read, replies: [{ ...read.replies[0], toCome }] }]);
  };
  const { compare } = learnFrom((run) => reading(run, { receiptKey: 'one.pdf' }));
  return harmOf(compare(reading(20, order, fieldsToComeIn(records)({ startedAt: 50 }))));
}

test('a field that a worker fills in after a read may be empty in it', () => {
  expect(harmOfShowing({ receiptKey: null }, noting('a/job/1', 100))).toBeUndefined();
  expect(harmOfShowing({}, noting('a/job/1', 100))).toBeUndefined();
});

test.each([
  ['it has another value', { receiptKey: 'two.pdf' }, noting('a/job/1', 100)],
  ['another field is empty', { receiptKey: null, total: null }, noting('a/job/1', 100)],
  ['the worker had filled it in', { receiptKey: null }, noting('a/job/1', 30)],
  ['the worker failed to', { receiptKey: null }, noting('a/job/1', 100, REFUSED)],
  ["a later request's own write fills it in", { receiptKey: null }, noting('b', 100)],
])('the reply is wrong if %s', (_case, order, write) => {
  expect(harmOfShowing(order, write)).toBe('wrong-reply');
});
