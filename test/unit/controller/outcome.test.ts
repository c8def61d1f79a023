import fc from 'fast-check';
import { controlsFor } from '../../../controller/analysis/outcome/controls';
import {
  customerSentence,
  effectsSentence,
  severityOf,
} from '../../../controller/analysis/outcome/format-1/effects';
import {
  acknowledgedWrites,
  customerReplies,
  normaliseOutcome,
  tablesOf,
  uncomparedIn,
} from '../../../controller/analysis/outcome/format-1/outcome';
import { learnVolatility } from '../../../controller/analysis/outcome/format-1/volatility';
import { outcomeId } from '../../../controller/analysis/outcome/outcome-id';

const raw = (observations, body = {}) => ({
  customer: [{ request: 'shop POST /buy', got: 'success', body }],
  observations,
});
const judgeBy = (first, second) => (outcome) =>
  normaliseOutcome(outcome, learnVolatility(tablesOf(first), tablesOf(second)));

const purchase = ([charge, order], at = '2026-01-01T10:00:00Z') =>
  raw(
    {
      Charge: [{ id: charge, amount: 10, currency: 'USD', created_at: at }],
      Order: [{ id: order, charge_id: charge, sku: 'sku_123456' }],
      Mail: [{ subject: `Order ${order} placed` }],
    },
    { order_id: order, link: `/orders/${order}` },
  );

describe.each([
  ['prefixed', (n) => [`ch_${n}a1b2c3`, `ord_${n}d4e5f6`]],
  [
    'uuid',
    (n) => [`${n}c9e6679-7425-40de-944b-e07fc1f90ae7`, `${n}f9619ff-8b86-d011-b42d-00cf4fc964ff`],
  ],
  ['shapeless', (n) => [`ch${'xyz'[n - 1]}`, `or${'xyz'[n - 1]}`]],
  ['counted', (n) => [n, n + 100]],
])('with %s ids', (_style, ids) => {
  const normalise = judgeBy(purchase(ids(1)), purchase(ids(2), '2026-01-01T10:00:07Z'));
  const healthy = outcomeId(normalise(purchase(ids(1))));

  test('fresh ids and times make no difference', () => {
    expect(outcomeId(normalise(purchase(ids(3), '2027-05-06T01:02:03Z')))).toBe(healthy);
  });

  test.each([
    ['a broken link', (outcome) => (outcome.observations.Order[0].charge_id = ids(2)[0])],
    ['a reply about another order', (outcome) => (outcome.customer[0].body.order_id = ids(2)[1])],
    ['another amount', (outcome) => (outcome.observations.Charge[0].amount = 11)],
    [
      'another product, though its code looks like an id',
      (outcome) => (outcome.observations.Order[0].sku = 'sku_654321'),
    ],
  ])('%s does', (_what, spoil) => {
    const outcome = purchase(ids(3));
    spoil(outcome);
    expect(outcomeId(normalise(outcome))).not.toBe(healthy);
  });
});

test('a counter that was the same in both healthy runs may still move on', () => {
  const run = (id) => raw({ Order: [{ id }], Line: [{ order_id: id, user_id: 1 }] }, { id });
  const normalise = judgeBy(run(1), run(1));
  expect(normalise(run(2))).toEqual(normalise(run(1)));
});

test('records kept under their ids are counted, however alike they are', () => {
  const run = (...ids) =>
    raw({ Ledger: [Object.fromEntries(ids.map((id) => [id, { amount: 10 }]))] });
  const normalise = judgeBy(run('ch_1a2b3c'), run('ch_2a2b3c'));
  expect(normalise(run('ch_3a2b3c'))).toEqual(normalise(run('ch_1a2b3c')));
  expect(normalise(run('ch_3a2b3c', 'ch_4a2b3c'))).not.toEqual(normalise(run('ch_1a2b3c')));
});

test('an id that appears only under a fault is fresh, though the healthy runs agreed on its field', () => {
  const run = (refund_id, note) => raw({ Order: [{ refund_id, note }] });
  const normalise = judgeBy(run(null, 'Paid'), run(null, 'Paid'));
  const refunded = (id) => normalise(run(id, `Refunded as ${id}`));
  expect(refunded('re_1a2b3c')).toEqual(refunded('re_4d5e6f'));
});

test('counters that ran in step while healthy may drift apart', () => {
  const run = (charge, order) =>
    raw(
      {
        Charge: [{ id: charge }],
        Order: [{ id: order, user_id: charge + 10, cart_id: order + 10 }],
      },
      { id: order },
    );
  const normalise = judgeBy(run(1, 1), run(2, 2));
  const healthy = normalise(run(2, 2));
  expect(normalise(run(5, 4))).toEqual(healthy);
  expect(normalise({ ...run(5, 4), customer: run(5, 3).customer })).not.toEqual(healthy);
});

describe('in a text that differs between the healthy runs', () => {
  test.each([
    [
      'a fixed subject beside a numbered one',
      (n) => [`Order ${n}`, 'Your receipt'],
      (n) => [`Order ${n}`, 'Payment failed'],
    ],
    [
      'the words around a random code',
      (n) => [`Booking ${['qwerty', 'zxcvb7', 'asdfgh'][n - 1]} is confirmed`],
      () => ['Booking asdfgh is cancelled'],
    ],
    [
      'a price in a page',
      (n) => [`<p id="x${n}">Total $10.00</p>`],
      (n) => [`<p id="x${n}">Total $20.00</p>`],
    ],
    ['the rest of a path', (n) => [`/orders/${n}/thanks`], (n) => [`/orders/${n}/sorry`]],
  ])('%s is still compared', (_what, usual, wrong) => {
    const run = (texts) => raw({ Message: texts.map((text) => ({ text })) });
    const normalise = judgeBy(run(usual(1)), run(usual(2)));
    expect(normalise(run(usual(3)))).toEqual(normalise(run(usual(2))));
    expect(normalise(run(wrong(3)))).not.toEqual(normalise(run(usual(2))));
  });

  test('a price that the test picks at random is not', () => {
    const run = (price) => raw({ Mail: [{ text: `You paid $${price}.` }] });
    const normalise = judgeBy(run(37), run(52));
    expect(normalise(run(8))).toEqual(normalise(run(37)));
  });

  test('made-up words are not', () => {
    const run = (name) => raw({ Customer: [{ name }] });
    const normalise = judgeBy(run('Red Kite'), run('Barn Owl'));
    expect(normalise(run('Great Crested Grebe'))).toEqual(normalise(run('Red Kite')));
  });
});

test('a balance that nothing resets is named as not compared', () => {
  const run = (balance) => raw({ Account: [{ id: balance, balance, owner: 'Ada' }] });
  expect(uncomparedIn(judgeBy(run(90), run(80))(run(80)))).toEqual(['Account.balance']);
});

test('a redirect is told by where it leads', () => {
  const redirected = (location) =>
    customerReplies([
      {
        parent: null,
        name: {
          protocol: 'http',
          to: 'shop',
          operation: 'POST /buy',
          discriminator: {},
          occurrence: 1,
        },
        record: {
          ending: 'replied',
          reply: { class: 'success', result: '303', body: '', headers: [['Location', location]] },
        },
      },
    ]);
  expect(redirected('/thanks')).not.toEqual(redirected('/cart?error=payment'));
  expect(redirected('http://127.0.0.1:40001/thanks')).toEqual(
    redirected('http://127.0.0.1:40002/thanks'),
  );
});

test('the order of records makes no difference, but which is linked to which does', () => {
  const twoPurchases = (charges, swap) =>
    raw({
      Charge: charges.map((id, at) => ({ id, amount: at + 1 })),
      Order: charges.map((_, at) => ({
        seat: `A${at}`,
        charge: charges[swap ? (at + 1) % charges.length : at],
      })),
    });
  fc.assert(
    fc.property(fc.uniqueArray(fc.uuid(), { minLength: 6, maxLength: 6 }), (ids) => {
      const [first, second, third] = [0, 2, 4].map((at) => twoPurchases(ids.slice(at, at + 2)));
      const normalise = judgeBy(first, second);
      third.observations.Charge.reverse();
      expect(normalise(third)).toEqual(normalise(first));
      expect(normalise(twoPurchases(ids.slice(4), true))).not.toEqual(normalise(first));
    }),
    { seed: 20, numRuns: 50 },
  );
});

test('any JSON normalises, and survives being stored', () => {
  fc.assert(
    fc.property(fc.array(fc.json().map((text) => JSON.parse(text))), (records) => {
      const outcome = raw({ Thing: records });
      const normalised = judgeBy(outcome, outcome)(outcome);
      expect(normalised.observations.Thing ?? []).toHaveLength(records.length);
      expect(outcomeId(JSON.parse(JSON.stringify(normalised)))).toBe(outcomeId(normalised));
    }),
    { seed: 20, numRuns: 200 },
  );
});

describe('in business terms', () => {
  const healthy = raw(
    { Charge: [{ amount_cents: 1050, currency: 'usd' }], Order: [{ state: 'paid' }] },
    { ok: true },
  );
  const refused = (observations) => ({
    customer: [{ request: 'shop POST /buy', got: 'server-error' }],
    observations,
  });

  test('effects show counts, money and what changed', () => {
    expect(effectsSentence(refused({ Charge: healthy.observations.Charge }), healthy)).toBe(
      'Charge 1 × $10.50, Order 0',
    );
    expect(effectsSentence(refused({ Order: [{ state: 'open' }] }), healthy)).toBe(
      'Charge 0, Order 1 (state "open" instead of "paid")',
    );
    expect(customerSentence(raw({}, { ok: false }), healthy)).toBe(
      'a success with a different body (ok false instead of true)',
    );
  });

  test('a charge with no order is worse than a purchase behind an error, which is worse than nothing', () => {
    const [charged, hidden, nothing] = [
      { Charge: healthy.observations.Charge },
      healthy.observations,
      {},
    ].map((observations) => severityOf(refused(observations), healthy));
    expect(charged).toBeGreaterThan(hidden);
    expect(hidden).toBeGreaterThan(nothing);
  });
});

test('controls change one thing each, and leave the original alone', () => {
  const seen = {
    reply: { status: 201 },
    observations: { Charge: [{ id: 'ch_1', amount: 10 }], Order: [{ charge: 'ch_1' }], Text: [] },
  };
  const original = structuredClone(seen);
  const controls = Object.fromEntries(
    controlsFor(seen, seen.reply).map(({ change, seen: wrong }) => [change, wrong]),
  );

  expect(Object.keys(controls)).toEqual([
    'Charge missing',
    'Charge doubled',
    'Charge with a wrong amount',
    'Order missing',
    'Order doubled',
    'Order with a wrong charge',
    'An error in place of the success',
  ]);
  expect(controls['Charge with a wrong amount']).toEqual({
    ...seen,
    observations: { ...seen.observations, Charge: [{ id: 'ch_1', amount: 11 }] },
  });
  expect(controls['Order with a wrong charge'].observations.Order[0].charge).not.toBe('ch_1');
  expect(seen).toEqual(original);
});

test.each([
  [[0, 0, 0], 'no writes'],
  [[1, 0, 0], 'no writes but db INSERT INTO orders'],
  [[1, 1, 0], 'the usual writes, but no mail MAIL'],
  [[2, 1, 1], 'the usual writes, but db INSERT INTO orders 2 times (healthy: 1)'],
  [[1, 1, 1], 'the usual writes'],
])('acknowledged writes %j read as "%s"', (counts, sentence) => {
  const names = ['db INSERT INTO orders(sku) VALUES (?)', 'db COMMIT', 'mail MAIL'];
  const wrote = (times) =>
    raw(Object.fromEntries(names.map((name, at) => [name, Array(times[at]).fill('acknowledged')])));
  expect(effectsSentence(wrote(counts), wrote([1, 1, 1]))).toBe(sentence);
});

test('a failed check does not make the reply before it read as changed', () => {
  const visit = (id, check = { got: 'success', body: { id } }) => ({
    customer: [
      { request: 'shop GET /orders/:id', ...check },
      { request: 'shop POST /orders', got: 'success', body: { id } },
    ],
    observations: {},
  });
  const normalise = judgeBy(visit(1), visit(2));
  expect(customerSentence(normalise(visit(3, { got: 'server-error' })), normalise(visit(2)))).toBe(
    'a server error for shop GET /orders/:id',
  );
});

test.each([
  ['a key and the same record back', '{"idempotencyKey":"k"}', ['{"id":1}', '{"id":1}'], 1],
  ['a key that was ignored', '{"idempotencyKey":"k"}', ['{"id":1}', '{"id":2}'], 2],
  ['a reply that shows no record', '{"idempotencyKey":"k"}', ['{}', '{}'], 2],
  ['no key', '{}', ['{"id":1}', '{"id":1}'], 2],
])('a write retried with %s is counted accordingly', (_, body, replies, times) => {
  const call = { to: 'pay', protocol: 'http', operation: 'POST /charges' };
  const attempts = replies.map((reply, at) => ({
    parent: 'entry',
    name: { ...call, discriminator: {}, occurrence: at + 1 },
    record: {
      ...call,
      write: true,
      request: { headers: [], body },
      reply: { class: 'success', headers: [['content-type', 'application/json']], body: reply },
    },
  }));
  expect(acknowledgedWrites(attempts)['pay POST /charges']).toHaveLength(times);
});

test('a record does not read as changed because the reply that shared its id is an error', () => {
  const trip = (tripId, replied = tripId) => raw({ Booking: [{ tripId }] }, { tripId: replied });
  const normalise = judgeBy(trip('trip_1'), trip('trip_2'));
  const healthy = normalise(trip('trip_2'));
  const customer = [{ request: 'shop POST /buy', got: 'server-error' }];
  expect(effectsSentence(normalise({ ...trip('trip_3'), customer }), healthy)).toBe('Booking 1');
  expect(effectsSentence(normalise(trip('trip_3', 'trip_4')), healthy)).toMatch(/instead of/);
});

test('two long pages are shown where they differ', () => {
  const page = (views) => raw({}, `${'<p>The same words.</p>'.repeat(5)}<b>${views} views</b>`);
  expect(customerSentence(page('no'), page('3'))).toMatch(/no views.* instead of .*3 views/);
});

describe('with a base64url token in a page', () => {
  const page = (token, views = '1 view') =>
    raw({}, `<p>Your note</p> <a href="/notes/${token}">link</a> ${views}`);
  const normalise = judgeBy(page('a8Kq-Zr1'), page('Tb3_xW9m'));

  test.each(['-pQ7vNa2', 'pQ7vNa2_', 'pQ--vNa2', 'ou-lhUSp'])('%s makes no difference', (token) => {
    for (const views of ['1 view', 'no count of views'])
      expect(normalise(page(token, views))).toEqual(normalise(page('Tb3_xW9m', views)));
  });

  test('the rewording itself does', () => {
    expect(normalise(page('ou-lhUSp', 'no count of views'))).not.toEqual(
      normalise(page('Tb3_xW9m')),
    );
  });
});
