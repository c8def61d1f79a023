import { harmOf } from '../../../controller/analysis/outcome/outcome-id';
import { seenRequests } from '../../../controller/analysis/outcome/history/requests';
import { call, REFUSED, tracesOf } from './records';
import { learnFrom, snapshot } from './snapshots';

const ORDER = { total: 10, state: 'paid', customer: { id: 7 }, receiptKey: 'one.pdf' };
const NO_RECEIPT = { receiptKey: null };

const writing = (operation, more = {}, key = 'a/job/1', startedAt = 100) =>
  call(key, `worker db ${operation}`, startedAt, startedAt + 2, { protocol: 'postgres', ...more });
const NOTE = 'UPDATE "orders" SET "receipt_key" = ? WHERE "id" = ? AND total > ?';
const inMongo = (change) =>
  writing('update orders', {
    protocol: 'mongodb',
    request: { body: JSON.stringify({ updates: [change] }) },
  });

/** An execution in which a request at `readAt` shows the order with `changes`. */
function reading(run, changes, write, readAt, { cut, ...more } = {}) {
  const body = JSON.stringify({ ...ORDER, ...changes });
  const reply = { class: 'success', result: '200', headers: [], body };
  const record = call('r', 'test shop GET /order', readAt, readAt + 5, {
    write: false,
    reply,
    ...more,
  });
  const query = call('r/1', 'shop db SELECT * FROM "orders" JOIN customer', readAt, readAt + 4, {
    protocol: 'postgres',
    write: false,
  });
  const records = [
    call('a', 'test shop POST /orders', 0, 10),
    call('a/job', 'db worker deliver the job receipts', 20, 200, { delivery: true }),
    write,
    record,
    ...(cut ? [{ ...query, key: 'r/0', startedAt: readAt - 1, ...REFUSED, ...cut }] : []),
    query,
  ];
  const requests = seenRequests(tracesOf(records), { test: null, blindSpots: [] });
  return snapshot(run, requests.slice(-1));
}

/** The harm of a read at 50 ms. The healthy ones show the whole order, by default after the write. */
function harmOfShowing(changes, write, { healthyAt = 150, ...more } = {}) {
  const { compare } = learnFrom((run) => reading(run, {}, write, healthyAt));
  return harmOf(compare(reading(20, changes, write, 50, more)));
}

test.each([
  ['null', NO_RECEIPT, writing(NOTE), {}],
  ['null, in any case', NO_RECEIPT, writing('UPDATE app.Orders SET receipt_key = ?'), {}],
  ['null, though its query had to be sent again', NO_RECEIPT, writing(NOTE), { cut: {} }],
  ['left out', { receiptKey: undefined }, writing(NOTE), {}],
  [
    'null, though the healthy reads overlap the write',
    NO_RECEIPT,
    writing(NOTE),
    { healthyAt: 99 },
  ],
  ['null, with MongoDB', NO_RECEIPT, inMongo({ q: {}, u: { $set: { 'a.receiptKey': 1 } } }), {}],
])('a field that a worker fills in after a read may be %s', (_case, changes, write, options) => {
  expect(harmOfShowing(changes, write, options)).toBeUndefined();
});

test.each([
  ['it has another value', { receiptKey: 'two.pdf' }, writing(NOTE), {}],
  ['the worker had filled it in', NO_RECEIPT, writing(NOTE, {}, 'a/job/1', 30), {}],
  ['the worker failed to', NO_RECEIPT, writing(NOTE, REFUSED), {}],
  ["a later request's own write fills it in", NO_RECEIPT, writing(NOTE, {}, 'b'), {}],
  ['the read itself was faulted', NO_RECEIPT, writing(NOTE), { fault: 'delay' }],
  ['another query failed for good', NO_RECEIPT, writing(NOTE), { cut: { operation: 'SELECT ?' } }],
  ['healthy reads have it before that write', NO_RECEIPT, writing(NOTE), { healthyAt: 50 }],
  ['the write only tests the field', { total: null }, writing(NOTE), {}],
  ['the write only tests an id', { customer: { id: null } }, writing(NOTE), {}],
  [
    'the write is to a table of that name',
    { customer: null },
    writing('UPDATE customer SET a = ?'),
    {},
  ],
  ['it is set in another table', { total: null }, writing('UPDATE stats SET total = ?'), {}],
  ['the write copies it', { total: null }, writing('INSERT INTO mails (total) VALUES (?)'), {}],
  [
    'MongoDB only tests it',
    { total: null },
    inMongo({ q: { total: 1 }, u: { $set: { a: 1 } } }),
    {},
  ],
])('an empty field is wrong if %s', (_case, changes, write, options) => {
  expect(harmOfShowing(changes, write, options)).toBe('wrong-reply');
});

describe('a status that a worker moves on', () => {
  const ship = writing('UPDATE orders SET state = ?', { request: { body: '["shipped"]' } });
  const [BEFORE, AFTER] = [50, 150];

  test.each([
    ['paid', BEFORE, 'shipped', AFTER, undefined],
    ['shipped', AFTER, 'paid', BEFORE, undefined],
    ['paid', BEFORE, 'cancelled', AFTER, 'wrong-reply'],
    ['paid', BEFORE, 'shipped', BEFORE, 'wrong-reply'],
    ['shipped', AFTER, 'paid', AFTER, 'wrong-reply'],
  ])(
    'usually %s at %d ms, and now %s at %d ms, has the harm %s',
    (usual, usualAt, state, at, harm) => {
      const { compare } = learnFrom((run) => reading(run, { state: usual }, ship, usualAt));
      expect(harmOf(compare(reading(20, { state }, ship, at)))).toBe(harm);
    },
  );
});
