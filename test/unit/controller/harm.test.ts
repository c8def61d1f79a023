import { createHash, randomUUID } from 'node:crypto';
import { learnBalances, withBalances } from '../../../controller/analysis/outcome/finding/balances';
import { settle } from '../../../controller/analysis/outcome/finding/baseline';
import { findingOf } from '../../../controller/analysis/outcome/finding/finding';
import {
  covers,
  essenceOf,
  harmOf,
  outcomeId,
  severityOf,
  topicId,
} from '../../../controller/analysis/outcome/outcome-id';
import { harmSentence } from '../../../controller/analysis/wording/harm';
import { learnFrom, request, row, snapshot } from './snapshots';

const [LOGIN, BUY, READ] = ['shop POST /login', 'shop POST /buy', 'shop GET /orders'];

/** A login, a purchase and a look at the orders. `more` is what a later version of the app adds. */
function shop(run, changes = {}, more = {}) {
  const id = `ord_${(run + 1) * 7919}a4c1e9b37d20f5`;
  const { status = '200', charges = 1, orders = 1, mails = 1, total = 10, reads = true } = changes;
  const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const charge = (at) => ({
    id: `ch_${run}${at}b8e1d47a90c3f256`,
    amount: '10.00',
    currency: 'USD',
  });
  return snapshot(
    run,
    [
      request(LOGIN, { user: 'ada' }),
      request(BUY, status[0] === '2' ? { total, ...more } : {}, { status, faulted: true }),
      ...(reads
        ? [
            request(
              READ,
              times(orders, () => ({ id })),
            ),
          ]
        : []),
    ],
    [
      row('session', LOGIN, { user: 'ada' }),
      ...times(charges, (at) => row('charge', BUY, charge(at))),
      ...times(orders, () => row('order', BUY, { id, state: 'paid', ...more })),
      ...times(mails, () => row('mail', BUY, { subject: 'Receipt' })),
      ...(changes.voucher ? [row('voucher', BUY, { code: changes.voucher, ...more })] : []),
    ],
    changes.app,
  );
}

const differenceOf = (changes, more = {}) =>
  learnFrom((run) => shop(run, {}, more)).compare(shop(20, changes, more));

const NOTHING = { charges: 0, orders: 0, mails: 0 };
const OUTCOMES = [
  [
    { charges: 2 },
    'doubled',
    'Doubled: the customer is charged $10 twice, and gets a success for POST /buy.',
  ],
  [
    { status: '502', orders: 0, mails: 0 },
    'half-done',
    'Half done: the customer is charged $10 and gets an error (502) for POST /buy, with no order or mail.',
  ],
  [
    { mails: 0 },
    'silent-loss',
    'Silent loss: the customer gets a success for POST /buy, with no mail.',
  ],
  [{ app: { crashed: ['pay'] } }, 'crash', 'Crash: pay dies.'],
  [
    { status: 'waiting', ...NOTHING, reads: false },
    'hang',
    'Hang: the customer is left waiting for POST /buy.',
  ],
  [
    { total: 20 },
    'wrong-reply',
    'Wrong reply: the customer gets a success for POST /buy, with total 20 instead of 10.',
  ],
  [
    { status: '502', ...NOTHING },
    'clean-failure',
    'Clean failure: the customer gets an error (502) for POST /buy, and nothing is left behind.',
  ],
];

test('an execution like the healthy ones has no harm', () => {
  expect(harmOf(differenceOf({}))).toBeUndefined();
});

test.each(OUTCOMES)('%j is %s', (changes, harm, sentence) => {
  expect(harmOf(differenceOf(changes))).toBe(harm);
  expect(harmSentence(differenceOf(changes))).toBe(sentence);
});

test('harms are ordered, with money first', () => {
  const severity = (changes) => severityOf(differenceOf(changes));
  const worstFirst = OUTCOMES.toReversed().toSorted(([a], [b]) => severity(b) - severity(a));
  expect(worstFirst).toEqual(OUTCOMES);
  expect(severity({ charges: 0 })).toBeGreaterThan(severity({ mails: 2 }));
});

test.each([...OUTCOMES.map(([changes]) => changes), { voucher: 'DISCOUNT10' }])(
  'what was decided of %j holds after a new field and a new column',
  (changes) => {
    const later = differenceOf(changes, { locale: 'en' });
    expect(covers(essenceOf(differenceOf(changes)), essenceOf(later))).toBe(true);
  },
);

test('what was decided of one voucher does not hold for another', () => {
  const [small, large] = ['DISCOUNT10', 'DISCOUNT100'].map((voucher) => differenceOf({ voucher }));
  expect(covers(essenceOf(small), essenceOf(large))).toBe(false);
});

test('a counter in a record is compared by how far it moved', () => {
  const spend = (run, by, writes = 1) => {
    const [before, after] = [900 - run * 10, 900 - run * 10 - by].map((left) => ({ id: 1, left }));
    return snapshot(run, [request(BUY, {})], [row('wallet', BUY, after, { before, writes })]);
  };
  const { compare } = learnFrom((run) => spend(run, 10));
  const harmOfStep = (by, writes) => harmOf(compare(spend(30, by, writes)));
  expect(harmOfStep(10)).toBeUndefined();
  expect(harmOfStep(500)).toBe('wrong-reply');
  expect(harmOfStep(20, 2)).toBe('doubled');
  // One write that goes twice as far, as a status of 2 in place of 1 does, is no repeat.
  expect(harmOfStep(20, 1)).toBe('wrong-reply');
});

test.each([
  ['a number', (left) => ({ left })],
  ['a number kept as text', (left) => ({ accounts: [{ left: left.toFixed(2) }] })],
  ['part of a page', (left) => `<p>Balance: <b>${left}</b></p>`],
])('so is a balance in a reply, as %s', (_how, bodyOf) => {
  const showing = (run, left) => snapshot(run, [request(BUY, bodyOf(left))]);
  const { samples, compare } = learnFrom((run) => showing(run, 9000 - run * 10));
  const harmOfStep = (by) => {
    const runs = [showing(20, 7000), showing(21, 7000 - by)];
    return harmOf(withBalances(compare(runs[0]), learnBalances(samples), runs));
  };
  expect([10, 500].map(harmOfStep)).toEqual([undefined, 'wrong-reply']);
});

test('a balance is compared even where two runs of a plan differ otherwise', () => {
  const showing = (run, left, effects) => snapshot(run, [request(BUY, { left })], effects);
  const { samples, compare } = learnFrom((run) => showing(run, 9000 - run * 10));
  const runs = [showing(20, 7000, [row('notes', BUY, { text: 'late' })]), showing(21, 6500)];
  const contrasted = runs.map((seen) => ({ history: seen, difference: compare(seen) }));
  const [, second] = settle({ samples }, ...contrasted);
  expect(harmOf(contrasted[1].difference)).toBeUndefined();
  expect(harmOf(second.difference)).toBe('wrong-reply');
});

test.each([
  ['begin', (random) => `-${random}`],
  ['end', (random) => `${random}_`],
])('two tokens that %s alike by chance teach no rule', (_where, alike) => {
  const random = (run) => createHash('sha1').update(String(run)).digest('base64url');
  const tokenOf = (run) => (run < 2 ? alike(random(run)) : `a${random(run)}`);
  const showing = (run) => snapshot(run, [request(BUY, { code: tokenOf(run) })]);
  expect(harmOf(learnFrom(showing).compare(showing(20)))).toBeUndefined();
});

test.each([
  ['originalMaxAge', 86_400_000, 86_399_999, undefined],
  ['sessionTtl', 30, 29, undefined],
  ['expires_in', 365, 358, 'wrong-reply'],
  ['expires_in', 3599, 3600, undefined],
  ['expires_in', 86_400, 85_400, 'wrong-reply'],
  ['expiresIn', 86_400, 87_400, 'wrong-reply'],
  ['ttl', -2, -1, 'wrong-reply'],
  ['max_age', 65, 67, 'wrong-reply'],
  ['total', 3600, 3599, 'wrong-reply'],
])('a %s of %d that comes as %d has the harm %s', (field, usual, seen, harm) => {
  const showing = (run, value = usual) => snapshot(run, [request(LOGIN, { [field]: value })]);
  expect(harmOf(learnFrom(showing).compare(showing(20, seen)))).toBe(harm);
});

test.each(['pay POST /charges/:id/refund', 'db charges (updated)', 'db discharges'])(
  'a customer is not said to be charged by %s',
  (name) => {
    const leaving = (run, status, ...more) =>
      snapshot(run, [request(BUY, {}, { status })], [row(name, BUY, { amount: 10 }), ...more]);
    const { compare } = learnFrom((run) => leaving(run, '200', row('mail', BUY, {})));
    expect(harmSentence(compare(leaving(20, '502')))).toBe(
      `Half done: the customer gets an error (502), leaving ${name}, but no mail.`,
    );
  },
);

test("a row's next step is no repeat of its last, though another row's same step is", () => {
  const paid = { id: 'a', owner: 'ada', plan: 'gold', state: 'paid', due: false };
  const refund = (id, due) =>
    row('gift', BUY, { ...paid, id, state: 'refunded', due }, { before: { ...paid, id } });
  const leaving = (run, ...rows) => snapshot(run, [request(BUY, {}), request(READ, {})], rows);
  const { compare } = learnFrom((run) => leaving(run, refund('a', false)));
  const begun = refund('a', true);
  const finished = row('gift', READ, refund('a', false).value, { before: begun.value });
  expect(harmOf(compare(leaving(20, begun, finished)))).toBe('wrong-reply');
  expect(harmOf(compare(leaving(20, refund('a', false), refund('b', false))))).toBe('doubled');
});

test('a number that rises is compared by its steps, unless it is the id of a record, which may skip', () => {
  const harmOfSkip = (rowsOf) => {
    const showing = (run, stamps) => snapshot(run, [request(BUY, { stamps })], rowsOf(stamps));
    const { samples, compare } = learnFrom((run) => showing(run, 100 + run));
    const runs = [showing(20, 120), showing(21, 122)];
    return harmOf(withBalances(compare(runs[0]), learnBalances(samples), runs));
  };
  expect(harmOfSkip(() => [])).toBe('wrong-reply');
  expect(harmOfSkip((id) => [row('order', BUY, { id })])).toBeUndefined();
});

test('a field that only one healthy run had may come again, with a new value', () => {
  const showing = (run, more) => snapshot(run, [request(READ, { state: 'paid', ...more })]);
  const samples = [{}, { parcel: 'TRK_475A7D24' }, {}].map((more, run) => showing(run, more));
  const harmOfShowing = (more) => harmOf(findingOf(samples, showing(20, more)));
  expect([{}, { parcel: 'TRK_90BC11E7' }, { error: 'Lost' }].map(harmOfShowing)).toEqual([
    undefined,
    undefined,
    'wrong-reply',
  ]);
});

test('one question asks about what is left, whichever way the request failed', () => {
  const charged = ['502', '500', 'waiting'].map((status) =>
    differenceOf({ status, orders: 0, mails: 0, reads: status === '502' }),
  );
  expect(new Set(charged.map(outcomeId)).size).toBe(3);
  expect(new Set(charged.map((one) => topicId(one))).size).toBe(1);
  expect(harmSentence(charged[0], 'brief', charged)).toContain('(502) or is left waiting');
  expect(topicId(differenceOf({ status: '502', mails: 0 }))).not.toBe(topicId(charged[0]));
});

test('a record that only one healthy run had may have another uuid, but no other value', () => {
  const run = (at, ...notes) => {
    const rows = notes.map((note) => row('notes', BUY, { id: randomUUID(), note }));
    return snapshot(at, [request(BUY, 'ok')], rows);
  };
  const healthy = [run(0, 'late'), run(1)];
  expect(harmOf(findingOf(healthy, run(2, 'late')))).toBeUndefined();
  expect(harmOf(findingOf(healthy, run(2, 'lost')))).toBe('wrong-reply');
});

test("a title quotes the app's reason for a failure, but not the injected error's", () => {
  const injected = 'the server is shutting down';
  const run = (at, body, effects) =>
    snapshot(at, [request(BUY, body, { faulted: true })], effects, { injected: [injected] });
  const paid = [row('refund', BUY, { state: 'sent' })];
  const payout = row('bank POST /refunds', BUY, {}, { source: 'call', leavesApp: true });
  const healthy = [0, 1].map((at) => run(at, { ok: true }, [payout, ...paid]));
  const titleOf = (message, effects) =>
    harmSentence(findingOf(healthy, run(2, { ok: false, error: { message } }, effects)));
  expect(titleOf('Try later', [payout, ...paid])).toContain('told "Try later"');
  expect(titleOf(injected, [payout, ...paid])).toContain('an error, though all its work is done');
});

test('a title for several requests claims no refund that one of them does not make', () => {
  const wholeOf = (name, ...effects) => {
    const run = (at, status) =>
      snapshot(at, [request(name, {}, { status, faulted: true })], effects);
    return findingOf([run(0, '200'), run(1, '200')], run(2, '503'));
  };
  const [CANCEL, REDEEM] = ['shop POST /cancel', 'shop POST /redeem'];
  const payout = row('bank POST /refunds', CANCEL, {}, { source: 'call', leavesApp: true });
  const cancelled = wholeOf(CANCEL, payout, row('refund', CANCEL, { state: 'sent' }));
  const redeemed = wholeOf(REDEEM, row('credit', REDEEM, { amount: 50 }));
  expect(harmSentence(cancelled)).toContain('is refunded');
  expect(harmSentence(cancelled, 'brief', [cancelled, redeemed])).toBe(
    'Half done: the customer gets an error (503) for POST /cancel or POST /redeem, though all its work is done.',
  );
});

test("an update is compared by what it changed, unless it is another row's", () => {
  const run = (at, { id = 7, seeded = 'monday', left = 4, ...more } = {}) => {
    const before = { id, seeded, left: 5, state: 'open' };
    const update = row('stock (updated)', BUY, { ...before, left, ...more }, { before });
    return snapshot(at, [request(BUY, 'ok')], [update]);
  };
  const harmWith = (changes) => harmOf(findingOf([run(0), run(1)], run(2, changes)));
  expect(harmWith({ seeded: 'tuesday' })).toBeUndefined();
  expect(harmWith({ seeded: 'tuesday', id: 8 })).toBeDefined();
  expect(harmWith({ left: 2 })).toBeDefined();
  expect(harmWith({ state: 'closed' })).toBeDefined();
});
