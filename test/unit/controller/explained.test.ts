import { interpret } from '../../../controller/analysis/interpret/interpret';
import { learn, shareRoles } from '../../../controller/analysis/interpret/learn';
import { Settling } from '../../../controller/analysis/interpret/settling';
import { keyed, OutcomeMatcher } from '../../../controller/analysis/judge/subject';
import { harmOf, severityOf, topicId } from '../../../controller/analysis/outcome/outcome-id';
import { harmSentence } from '../../../controller/analysis/wording/harm';
import { REDACTED, Redactor } from '../../../wire/redaction';
import { call } from './records';

const START = Date.parse('2026-03-10T12:00:00Z');
const json = (data) => ({ headers: [], body: JSON.stringify(data), size: 9 });
const CLASSES = { 4: 'client-error', 5: 'server-error' };
const answer = (data, result = '200', headers = []) => ({
  reply: { ...json(data), headers, result, class: CLASSES[result[0]] ?? 'success' },
});
const FAILED = answer({}, '503');

const buy = (more = {}, at = 100) =>
  call('b', 'test shop POST /buy', at, at + 90, {
    request: json({ item: 'teapot' }),
    ...answer({ item: 'teapot' }),
    ...more,
  });
const sql = (operation, at, more = {}) =>
  call(`b/${at}`, `shop db ${operation}`, at, at + 1, { protocol: 'postgres', ...more });
const FAULT = sql('SELECT ?', 101, { write: false, fault: 'delay' });
const row = (table, after, more = {}) => ({
  ...{ store: 'db', table, idField: 'id', before: null, after, entryKey: 'b', seenAt: 180 },
  ...more,
});
const ORDER = row('orders', { id: 1, item: 'teapot' });

const recordingOf = ([records, stateChanges = [], more = {}]) => ({
  ...{ records, stateChanges, storesRead: ['db'], sightings: [], blindSpots: [], troubles: [] },
  ...{ declared: {}, declaredBefore: {}, observationFailures: [], crashes: [], logs: {} },
  report: { observations: {}, controls: [], failedChecks: new Set() },
  test: { code: 0, output: '' },
  period: { from: START, to: START + 900 },
  outlivedTest: new Set(),
  atRest: true,
  ...more,
});

const OPTIONS = { templates: [], observations: {}, ignore: [] };
const redactor = new Redactor([]);
function learned(healthy, config = {}) {
  const options = { ...OPTIONS, ...config };
  return learn([recordingOf(healthy), recordingOf(healthy)], { noise: [] }, redactor, options, []);
}
const under = ({ reference }, run) =>
  interpret([], recordingOf(run), reference, redactor).execution;

/** Each run is its calls, its changes of state, and whatever else its recording holds. */
const outcomeOf = (healthy, run, config) => under(learned(healthy, config), run).outcome;

describe('records', () => {
  const audit = row('audit_log', { id: 1, action: 'bought', item: 'teapot' });
  const healthy = [[buy()], [ORDER, audit]];
  const lacking = [[buy(), FAULT], [ORDER]];

  test('that only copy what the business holds are internal, and are still listed', () => {
    const outcome = outcomeOf(healthy, lacking);
    expect(harmOf(outcome)).toBe('internal-only');
    expect(outcome.internal).toEqual([{ type: 'table', name: 'db audit_log', looksLike: 'a log' }]);
  });

  test('that are internal never make a failure half done, or split its question', () => {
    const [leaving, bare] = [[audit], []].map((rows) =>
      outcomeOf(healthy, [[buy(FAILED), FAULT], rows]),
    );
    expect(harmOf(leaving)).toBe('clean-failure');
    expect([leaving.internal?.length, bare.internal]).toEqual([1, undefined]);
    expect(topicId(leaving)).toBe(topicId(bare));
  });

  test('are business, whatever their name, where a customer meets what only they hold', () => {
    const booked = [row('sessions', { id: 1, item: 'teapot' })];
    const outcome = outcomeOf([[buy()], booked], [[buy(FAILED), FAULT], booked]);
    expect(harmOf(outcome)).toBe('half-done');
  });

  test('that a customer meets in another test are business in this one', () => {
    const tests = [healthy, [[buy(answer({ last: 'bought' }))], [ORDER, audit]]].map((it) =>
      learned(it),
    );
    shareRoles(tests);
    expect(harmOf(under(tests[0], lacking).outcome)).toBe('silent-loss');
  });

  test('are what the config says, and that is a decision', () => {
    const listing = (isIt) => outcomeOf(healthy, lacking, { bookkeeping: { 'audit_*': isIt } });
    expect(harmOf(listing(false))).toBe('silent-loss');
    expect(harmOf(listing(true))).toBeUndefined();
    expect(listing(true).excuses).toMatchObject([{ basis: 'decided', about: 'db audit_log' }]);
  });

  test("are a queue's own only if no request reads them", () => {
    const job = row('todo', { id: 1, title: 'Boiler' }, { ofQueue: true });
    const harmWith = (...calls) =>
      harmOf(outcomeOf([[buy(), ...calls], [job]], [[buy(), FAULT, ...calls], []]));
    expect(harmWith()).toBeUndefined();
    expect(harmWith(sql('SELECT * FROM todo', 110, { write: false }))).toBe('silent-loss');
  });

  describe("that are a queue's own, under a forbid of format 2,", () => {
    const job = (more) =>
      row('errand', { id: 1, state: 'done', tries: 1, ...more }, { ofQueue: true });
    const isForbidden = (effects, rows) => {
      const essence = { requests: [{ request: 'shop POST /buy', got: 'success', effects }] };
      const decided = keyed({ answer: 'forbid', subject: { type: 'essence', essence, format: 2 } });
      const outcome = outcomeOf([[buy()], [ORDER, job()]], [[buy(), FAULT], rows]);
      return new OutcomeMatcher(outcome).fits(decided);
    };
    const changed = (path, value) => [
      { name: 'db errand', type: 'changed', changes: [{ path, type: 'changed', value }] },
    ];

    test('are compared beside the others', () => {
      const effects = [
        { name: 'db errand', type: 'doubled' },
        { name: 'db orders', type: 'missing' },
      ];
      expect(isForbidden(effects, [job(), job({ id: 2 })])).toBe(true);
      expect(isForbidden(effects.slice(1), [job(), job({ id: 2 })])).toBe(true);
    });

    test.each([
      ['lost', [{ name: 'db errand', type: 'missing' }], []],
      ['given up', changed('state', 'dead'), [job({ state: 'dead' })]],
      [
        'left in a state that varies',
        changed('state', 'lost <varies>'),
        [job({ state: 'lost 7' })],
      ],
    ])(
      'hold it while the job alone is %s, and not once it is tried again',
      (_how, effects, rows) => {
        expect(isForbidden(effects, [ORDER, ...rows])).toBe(true);
        expect(isForbidden(effects, [ORDER, job()])).toBe(false);
        expect(isForbidden(effects, [ORDER, job({ tries: 2 })])).toBe(false);
      },
    );
  });

  describe('that are named like a log are business if they', () => {
    const order = row('orders', { id: 1, item: 'teapot', total: 4500 });
    const charge = call('b/c', 'shop bank POST /charges', 110, 115, {
      request: json({ amount: 4500 }),
      ...answer({ id: 'ch_8f3a91c2' }),
    });
    const harmOfLosing = (entry, ...calls) => {
      const logged = [order, row('payment_history', { id: 1, ...entry })];
      const all = [buy(), charge, ...calls];
      return harmOf(outcomeOf([all, logged], [[...all, FAULT], [order]]));
    };

    test.each([
      ['hold the amount that left the app', { sum: 4500 }],
      ["alone hold the provider's answer", { reference: 'ch_8f3a91c2' }],
    ])('%s', (_what, entry) => {
      expect([entry, { item: 'teapot' }].map((it) => harmOfLosing(it))).toEqual([
        'silent-loss',
        'internal-only',
      ]);
    });

    test('are where a later page gets a value from', () => {
      const shown = { write: false, ...answer([{ item: 'teapot' }]) };
      const page = call('c', 'test shop GET /past', 300, 310, shown);
      const read = (table) =>
        call(`c/${table}`, `shop db SELECT * FROM ${table}`, 301, 302, {
          ...shown,
          protocol: 'postgres',
        });
      const harmWith = (...tables) => harmOfLosing({ item: 'teapot' }, page, ...tables.map(read));
      expect(harmWith('payment_history')).toBe('silent-loss');
      expect(harmWith('payment_history', 'orders')).toBe('internal-only');
    });
  });

  test('in a table of names and values are judged by family', () => {
    const [setting, cached] = ['motto', 'feed_cache'].map((name, id) =>
      row('options', { id, name, value: id === 0 ? 'teapot' : 'stale' }),
    );
    const keeping = (kept) => outcomeOf([[buy()], [setting, cached]], [[buy(), FAULT], [kept]]);
    expect(keeping(setting)).toMatchObject({
      requests: [],
      internal: [{ name: 'db options *cache*' }],
    });
    expect(harmOf(keeping(cached))).toBe('silent-loss');
  });

  test('have an internal column where an update only notes the time', () => {
    const before = { id: 1, item: 'teapot', touched: '2025-01-01T00:00:00Z' };
    const touch = row('orders', { ...before, touched: new Date(START).toJSON() }, { before });
    const outcome = outcomeOf([[buy()], [touch]], [[buy(), FAULT]]);
    expect(harmOf(outcome)).toBe('internal-only');
    expect(outcome.internal).toMatchObject([{ type: 'column', name: 'db orders.touched' }]);
  });

  test('are covered by a decision of format 2 that listed them as effects', () => {
    const effects = [
      { name: 'db audit_log', type: 'missing' },
      { name: 'db orders', type: 'missing' },
    ];
    const essence = { requests: [{ request: 'shop POST /buy', got: 'success', effects }] };
    const decided = keyed({ answer: 'allow', subject: { type: 'essence', essence, format: 2 } });
    const fits = (run) => new OutcomeMatcher(outcomeOf(healthy, run)).fits(decided);
    expect(fits([[buy(), FAULT]])).toBe(true);
    expect(fits(lacking)).toBe(false);
  });
});

describe('a write that is carried out again', () => {
  const KEY = [['Idempotency-Key', 'k-1']];
  const harmOfTries = (operation, headers, replies, below = () => [], rows = []) => {
    const tries = replies.flatMap((reply, at) => [
      call(`b/t${at}`, `shop bank ${operation}`, 110 + 10 * at, 115 + 10 * at, {
        request: { ...json({ amount: 4500 }), headers },
        ...answer(reply),
      }),
      ...below(`b/t${at}/1`, 111 + 10 * at),
    ]);
    const first = tries.slice(0, tries.length / 2);
    return harmOf(outcomeOf([[buy(), ...first], rows], [[buy(), FAULT, ...tries], rows]));
  };

  test.each([
    ['POST /top-up', [], [{}, {}], 'doubled'],
    ['PUT /top-up', [], [{}, {}], 'unknown'],
    ['POST /top-up', KEY, [{ ok: true }, { ok: true }], 'unknown'],
    ['PUT /top-up', [], [{ balance: 9000 }, { balance: 13500 }], 'unknown'],
    ['PUT /top-up', [], [{ balance: 9000 }, { balance: 9000 }], undefined],
    ['POST /top-up', KEY, [{ id: 'tu_71' }, { id: 'tu_71', again: true }], undefined],
    ['POST /top-up', KEY, [{ id: 'tu_71' }, { id: 'tu_72' }], 'doubled'],
  ])('as %s with %j, answered by %j, is %s', (operation, headers, replies, harm) => {
    expect(harmOfTries(operation, headers, replies)).toBe(harm);
  });

  test.each([
    [answer({ id: 'tu_71' }), undefined],
    [answer({ id: 'tu_72' }), 'doubled'],
    [answer({ error: 'Done already' }, '409'), undefined],
  ])('by a duplicate, whose second reply is %j, is %s', (second, harm) => {
    const topUp = (more) =>
      call('b/t', 'shop bank POST /top-up', 110, 115, {
        request: { ...json({ amount: 4500 }), headers: KEY },
        ...more,
      });
    const first = answer({ id: 'tu_71' });
    const twice = topUp({ fault: 'duplicate', firstReply: first.reply, ...second });
    expect(harmOf(outcomeOf([[buy(), topUp(first)]], [[buy(), twice]]))).toBe(harm);
  });

  test.each([
    ['a row that holds its amount', 'ledger', { amount: 4500 }, undefined],
    ['a row that says nothing of it', 'tiers', { user_id: 7, tier: 'gold' }, 'unknown'],
    ['a cache', 'cache', { tier: 'gold' }, 'doubled'],
  ])('to a callee that writes %s', (_what, table, values, harm) => {
    const below = (key, at) => [
      call(key, `bank db INSERT INTO ${table}`, at, at + 1, { protocol: 'postgres' }),
    ];
    expect(harmOfTries('POST /top-up', [], [{}, {}], below, [row(table, values)])).toBe(harm);
  });
});

describe('bytes that nobody reads', () => {
  const sending = (...sends) => ({ blindSpots: [{ from: 'shop', to: 'bus:4222', sends }] });
  const healthy = [[buy()], [], sending({ at: 120, size: 40 })];

  test.each([
    ['before a failure', FAILED, [{ at: 120, size: 40 }], 'unknown'],
    ['only before the request that failed', FAILED, [{ at: 20, size: 40 }], 'clean-failure'],
    ['as usual', {}, [{ at: 130, size: 42 }], undefined],
    ['twice', {}, [120, 130].map((at) => ({ at, size: 40 })), 'unknown'],
    ['never', {}, [], 'unknown'],
  ])('sent %s', (_when, reply, sends, harm) => {
    expect(harmOf(outcomeOf(healthy, [[buy(reply), FAULT], [], sending(...sends)]))).toBe(harm);
  });
});

test.each([
  [{ errors: [{ message: 'No' }], data: null }, '200', [], 'half-done'],
  [{ ok: false }, '200', [], 'half-done'],
  [{}, '302', [['Location', '/buy?again']], 'half-done'],
  [{}, '302', [['Location', '/thanks']], 'wrong-reply'],
  [{ item: 'teapot', error: 'The receipt is late' }, '200', [], 'wrong-reply'],
])('an order that stands behind %j, %s and %j is %s', (body, status, headers, harm) => {
  const run = [[buy(answer(body, status, headers)), FAULT], [ORDER]];
  expect(harmOf(outcomeOf([[buy()], [ORDER]], run))).toBe(harm);
});

describe('a refusal', () => {
  const payment = (more) => [
    row('payments', { id: 1, state: 'Settled', fee: 2, penalty: null, notes: '{}', ...more }),
  ];
  const charge = (more) => call('b/c', 'shop bank POST /charges', 110, 115, more);
  const store = (at) => sql('INSERT INTO payments VALUES (?)', at);
  const NEVER_ARRIVES = { fault: 'reset', ending: 'reset', reply: null };
  const DECLINED = answer({ error: 'Payment declined' });
  const refused = (rows, { told = DECLINED, fault = NEVER_ARRIVES, storedAt = 120 } = {}) =>
    outcomeOf(
      [[buy(), charge(), store(120)], payment()],
      [[buy(told), charge(fault), store(storedAt)], rows],
    );

  test.each([
    [{ state: 'Declined' }, 'clean-failure'],
    [{ state: 'Declined', fee: null, notes: '{"reason":"No answer"}' }, 'clean-failure'],
    [{ state: 'payment pending' }, 'half-done'],
    [{ state: 'Declined', fee: 9 }, 'half-done'],
    [{ state: 'Declined', penalty: 9 }, 'half-done'],
  ])('that leaves a payment with %j is %s', (fields, harm) => {
    expect(harmOf(refused(payment(fields)))).toBe(harm);
    const told = answer({ error: 'Payment declined' }, '402');
    expect(harmOf(refused(payment(fields), { told }))).toBe(harm);
  });

  test('is not what a row from before the fault records', () => {
    expect(harmOf(refused(payment({ state: 'Declined' }), { storedAt: 105 }))).toBe('half-done');
  });

  test('of a charge that went through is its own question, and the worse one', () => {
    const fault = { fault: 'reply-lost', ending: 'reset' };
    const charged = refused(payment({ state: 'Declined' }), { fault });
    expect(harmSentence(charged)).toBe(
      'Half done: the customer is charged but told "Payment declined".',
    );
    const brokenDown = refused([], { fault, told: FAILED });
    expect(topicId(charged)).not.toBe(topicId(brokenDown));
    expect(severityOf(charged)).toBe(severityOf(brokenDown));
    expect(severityOf(charged)).toBeGreaterThan(severityOf(refused(payment({ state: 'Open' }))));
  });
});

test.each([
  ['withholds its content', { error: 'Try later' }, 'clean-failure'],
  [
    'says that it failed, with nothing in it',
    { status: 'error', item: null, total: 0 },
    'clean-failure',
  ],
  ['calls the order declined', { status: 'declined', item: 'teapot', total: 8 }, 'wrong-reply'],
  [
    'gives another price beside an error',
    { status: 'paid', total: 10, errors: ['no discount'] },
    'wrong-reply',
  ],
])('a read that %s under a fault', (_what, body, harm) => {
  const read = (data) => buy({ write: false, ...answer(data) });
  const healthy = [[read({ status: 'paid', item: 'teapot', total: 8 })]];
  expect(harmOf(outcomeOf(healthy, [[read(body), FAULT]]))).toBe(harm);
});

describe('a request that no fault touched', () => {
  const secret = (name) => [[name, REDACTED]];
  const look = (reply, at = 300, headers = []) =>
    call(`r${at}`, 'test shop GET /basket', at, at + 5, {
      ...{ write: false, request: { headers, body: '' } },
      ...reply,
    });
  const basket = (...items) => answer({ items });
  const signedIn = (reply) => look(reply, 300, secret('cookie'));

  test('is harmed if it is refused after a success', () => {
    const outcome = outcomeOf([[buy(), look(basket())]], [[buy(), FAULT, look(answer({}, '404'))]]);
    expect(harmSentence(outcome)).toBe(
      'Wrong reply: the customer gets an error (404) for GET /basket, though POST /buy had succeeded.',
    );
  });

  test.each([
    ['finds nothing', [], '404', 'clean-failure'],
    ['has lost its login', [], '401', 'wrong-reply'],
    ['lacks the login that the write was to give', secret('set-cookie'), '401', 'clean-failure'],
  ])('and that after a failed write %s', (_what, given, status, harm) => {
    const healthy = [buy(answer({}, '200', given)), signedIn(basket())];
    const run = [buy(FAILED), FAULT, signedIn(answer({}, status))];
    expect(harmOf(outcomeOf([healthy], [run]))).toBe(harm);
  });

  describe('and that is sent back to the form for signing in', () => {
    const form = call('f', 'test shop GET /sign-in', 10, 20, { write: false, ...answer('<form>') });
    const sentBack = signedIn(answer('', '302', [['location', '/sign-in']]));
    const healthy = [[form, buy(), signedIn(basket())]];

    test('is said to be', () => {
      expect(harmSentence(outcomeOf(healthy, [[form, buy(), FAULT, sentBack]]))).toBe(
        'Wrong reply: the customer is sent back to /sign-in for GET /basket, though POST /buy had succeeded.',
      );
    });

    test('has lost its login, even after a failed write', () => {
      expect(harmOf(outcomeOf(healthy, [[form, buy(FAILED), FAULT, sentBack]]))).toBe(
        'wrong-reply',
      );
    });
  });

  describe('and that no healthy run sends', () => {
    const harmOfRun = (calls, rows = []) => harmOf(outcomeOf([[buy()]], [[...calls, FAULT], rows]));

    test('is set aside if it is a read, and all else is as usual', () => {
      expect(harmOfRun([buy(), look(basket())])).toBeUndefined();
    });

    test.each([
      ['fails', [buy(), look(FAILED)], []],
      ['writes', [buy(), look({ ...basket(), write: true })], []],
      ['leaves a record', [buy(), look(basket())], [{ ...ORDER, entryKey: 'r300' }]],
    ])('counts if it %s', (_what, calls, rows) => {
      expect(harmOfRun(calls, rows)).toBeDefined();
    });
  });

  test.each([
    ['is as it was', answer({ items: ['cup'], sum: 5 }), 'clean-failure'],
    ['has lost what it had', answer({ items: [], sum: 9 }), 'wrong-reply'],
    ['is gone', answer({}, '404'), 'wrong-reply'],
  ])('may show that a basket %s before a failed write', (_what, reply, harm) => {
    const first = look(answer({ items: ['cup'], sum: 5 }), 10);
    const healthy = [first, buy(), look(answer({ items: ['cup', 'teapot'], sum: 9 }))];
    expect(harmOf(outcomeOf([healthy], [[first, buy(FAILED), FAULT, look(reply)]]))).toBe(harm);
  });
});

describe('a request that is usually refused, and gets through,', () => {
  const again = (reply, item) => buy({ key: 'c', request: json({ item }), ...reply }, 400);
  const giveBack = call('g', 'test shop POST /returns', 250, 260);
  const FINE = row('fines', { id: 1, sum: 3 }, { entryKey: 'g' });
  const second = row('orders', { id: 2, item: 'teapot' }, { entryKey: 'c' });
  const outcomeAfter = (calls, usualRows, rows, item = 'teapot') =>
    outcomeOf(
      [
        [buy(), ...calls, again(answer({}, '403'), item)],
        [ORDER, ...usualRows],
      ],
      [
        [buy(), FAULT, ...calls, again(answer({}, '201'), item)],
        [ORDER, ...rows, second],
      ],
    );

  test('says so, and its work is not that of an earlier one done twice', () => {
    expect(harmSentence(outcomeAfter([giveBack], [FINE], [FINE]))).toBe(
      'Wrong reply: the customer gets a success (201) instead of a refusal (403) for POST /buy, leaving order.',
    );
    expect(harmSentence(outcomeAfter([giveBack], [FINE], []))).toBe(
      'Silent loss: the customer gets a success for POST /returns, with no fine; POST /buy gets 201 instead of a refusal (403).',
    );
  });

  test('is doubled only if it repeats the request just before it', () => {
    const harms = ['teapot', 'cup'].map((item) => harmOf(outcomeAfter([], [], [], item)));
    expect(harms).toEqual(['doubled', 'wrong-reply']);
  });

  test('is covered by a decision of format 2, which took it for doubled', () => {
    const requests = [
      {
        request: 'shop POST /buy',
        got: 'success',
        effects: [{ name: 'db orders', type: 'doubled' }],
      },
      { request: 'shop POST /buy', got: 'success', status: '201' },
    ];
    const subject = { type: 'essence', essence: { requests }, format: 2 };
    const matcher = new OutcomeMatcher(outcomeAfter([giveBack], [FINE], [FINE]));
    expect(['allow', 'forbid'].map((answer) => matcher.fits(keyed({ answer, subject })))).toEqual([
      true,
      true,
    ]);
  });
});

test('a later read that shows a failure is a wrong reply, and no clean failure', () => {
  const look = (status) =>
    call('c', 'test shop GET /order', 300, 305, { write: false, ...answer({ status }) });
  const outcome = outcomeOf([[buy(), look('paid')]], [[buy(), FAULT, look('failed')]]);
  expect(harmOf(outcome)).toBe('wrong-reply');
});

describe('never the finding:', () => {
  test('what differed before the fault', () => {
    const look = (stock, at) =>
      call('a', 'test shop GET /stock', at, at + 5, { write: false, ...answer({ stock }) });
    const harmAt = (at) => harmOf(outcomeOf([[look(7, at), buy()]], [[look(6, at), buy(), FAULT]]));
    expect([harmAt(10), harmAt(300)]).toEqual([undefined, 'wrong-reply']);
  });

  test('an id that has shifted', () => {
    const numbered = (id, ...calls) => [
      [buy(answer({ link: `/?p=${id}` })), ...calls],
      [row('posts', { ID: id, item: 'teapot' }, { idField: 'ID' })],
    ];
    expect(harmOf(outcomeOf(numbered(108), numbered(109, FAULT)))).toBeUndefined();
  });

  test("the injected error's own text", () => {
    const refusal = sql('SELECT ?', 101, {
      ...{ write: false, fault: 'error', reply: null },
      substitute: answer({ message: 'the server is shutting down' }, '503').reply,
    });
    const noting = (note, ...calls) => [
      [buy(), ...calls],
      [row('orders', { ...ORDER.after, note })],
    ];
    const harmOfNote = (note) => harmOf(outcomeOf(noting(null), noting(note, refusal)));
    expect(harmOfNote('Retried: the server is shutting down')).toBeUndefined();
    expect(harmOfNote('Cancelled')).toBe('wrong-reply');
    const inPlaceOfValue = noting('the server is shutting down', refusal);
    expect(harmOf(outcomeOf(noting('Tracking 88'), inPlaceOfValue))).toBe('wrong-reply');
  });
});

test.each([
  ['is the same', (amount) => amount],
  ['has a fee added', (amount) => amount + 250],
  ['has a tax added', (amount) => Number((amount * 1.2).toFixed(2))],
])("a total that %s keeps its relation to the test's own random amount", (_how, totalOf) => {
  const paying = (amount, total, ...calls) => {
    const period = { from: START + amount, to: START + amount + 900 };
    return [[buy({ request: json({ amount }), ...answer({ total }) }), ...calls], [], { period }];
  };
  const runs = [4100, 1730, 9050].map((amount) => recordingOf(paying(amount, totalOf(amount))));
  const healthy = learn(runs, { noise: [] }, redactor, OPTIONS, []);
  const harmOfTotal = (total) => harmOf(under(healthy, paying(2600, total, FAULT)).outcome);
  expect([totalOf(2600), totalOf(2600) - 100].map(harmOfTotal)).toEqual([undefined, 'wrong-reply']);
});

test('an observation excuses a repeat only of a call whose values it shows', () => {
  const config = { observations: { Charge: { http: '${HECKLER_URL_BANK}/charges' } } };
  const observed = { declared: { Charge: [{ amount: 4500 }] }, declaredBefore: { Charge: [] } };
  const harmOfRepeat = (body) => {
    const send = (at) => call(`b/${at}`, 'shop bank POST /do', at, at + 1, { request: json(body) });
    const [once, twice] = [[send(110)], [FAULT, send(110), send(120)]];
    return harmOf(
      outcomeOf([[buy(), ...once], [], observed], [[buy(), ...twice], [], observed], config),
    );
  };
  expect([{ amount: 4500 }, { voucher: 'SPRING' }].map(harmOfRepeat)).toEqual([
    undefined,
    'doubled',
  ]);
});

test('a status is given as it is, and a decision of format 2 on its step still covers it', () => {
  const set = (status) => [row('parcels', { id: 1, status }, { before: { id: 1, status: 0 } })];
  const outcome = outcomeOf([[buy()], set(1)], [[buy(), FAULT], set(2)]);
  expect(outcome.requests).toMatchObject([
    { harm: 'wrong-reply', effects: [{ changes: [{ type: 'changed', value: 2, usual: 1 }] }] },
  ]);
  const changes = [{ path: 'status', type: 'moved', value: 2 }];
  const effects = [{ name: 'db parcels (updated)', type: 'doubled', changes }];
  const essence = { requests: [{ request: 'shop POST /buy', got: 'success', effects }] };
  const decided = keyed({ answer: 'forbid', subject: { type: 'essence', essence, format: 2 } });
  expect(new OutcomeMatcher(outcome).fits(decided)).toBe(true);
});

describe('a number that shifts with the id of another new row', () => {
  const run = (ids, field, more, ...calls) => [
    [buy(), ...calls],
    ids.flatMap((id, at) => [
      row('parcels', { id, item: 'teapot', size: 'SML'[at] }),
      row('labels', { id: 7 + at, item: 'teapot', size: 'SML'[at], [field]: id }, more),
    ]),
  ];
  const harmAfterShift = (ids, field, more) =>
    harmOf(
      outcomeOf(
        run(ids, field, more),
        run(
          ids.map((id) => id + 10),
          field,
          more,
          FAULT,
        ),
      ),
    );

  test('is a reference if a foreign key says so', () => {
    expect(harmAfterShift([1], 'box', { references: { box: 'parcels' } })).toBeUndefined();
  });

  test('is a reference if the healthy rows each hold the id of a row made with them', () => {
    expect(harmAfterShift([4, 5], 'box')).toBeUndefined();
  });

  test.each([
    ['only one row speaks for it', [4], 'weight'],
    ['it counts from 1, as a position does', [1, 2], 'position'],
    ['its foreign key points elsewhere', [1], 'tier_id', { references: { tier_id: 'tiers' } }],
  ])('is reported if %s', (_why, ...shift) => {
    expect(harmAfterShift(shift[0], shift[1], shift[2])).toBe('wrong-reply');
  });
});

test("a webhook that comes before its sender's reply is no effect, if it is none when it comes after", () => {
  const charge = call('b/c', 'shop bank POST /charges', 110, 130, { request: json({ amount: 9 }) });
  const hook = (at, more) => call('b/c/h', 'bank shop POST /hooks', at, at + 5, more);
  const healthy = [[buy(), charge, hook(250, { callback: true })], [ORDER]];
  expect(harmOf(outcomeOf(healthy, [[buy(), FAULT, charge, hook(120)], [ORDER]]))).toBeUndefined();
  const unknown = outcomeOf(
    [[buy(), charge], [ORDER]],
    [[buy(), FAULT, charge, hook(120)], [ORDER]],
  );
  expect(harmOf(unknown)).toBe('wrong-reply');
  const both = [
    buy(),
    FAULT,
    charge,
    hook(120),
    { ...hook(250, { callback: true }), key: 'b/c/i' },
  ];
  expect(harmOf(outcomeOf(healthy, [both, [ORDER]]))).toBe('wrong-reply');
  const second = { ...charge, key: 'b/d', startedAt: 135, endedAt: 150 };
  const late = [
    hook(250, { callback: true }),
    call('b/d/h', 'bank shop POST /hooks', 260, 265, { callback: true }),
  ];
  const twice = [[buy(), charge, second, ...late], [ORDER]];
  const overlap = [
    buy(),
    FAULT,
    charge,
    second,
    { ...hook(140), key: 'b/d/g', parentKey: 'b/d' },
    late[1],
  ];
  expect(harmOf(outcomeOf(twice, [overlap, [ORDER]]))).toBeUndefined();
});

describe('a setting that a read fills in', () => {
  const view = (more) =>
    call('v', 'test shop GET /home', 100, 190, {
      write: false,
      query: 'code=WINTER',
      ...answer('plain'),
      ...more,
    });
  const setting = (name, value, more, entryKey = 'v') =>
    row('settings', { id: 3, name, value, ...more }, { entryKey });
  const reading = (key) => ({
    ...sql('SELECT * FROM settings', 110, { write: false }),
    key: `${key}/s`,
    parentKey: key,
  });
  const fault = { ...FAULT, key: 'v/f', parentKey: 'v' };
  const failedWith = (left) =>
    outcomeOf([[view(), reading('v')], [left]], [[view(FAILED), fault, reading('v')], [left]]);

  test('leaves a failure clean, and is asked about as internal', () => {
    const outcome = failedWith(setting('theme', 'plain'));
    expect(harmOf(outcome)).toBe('clean-failure');
    expect(outcome.internal).toMatchObject([{ name: 'db settings (defaults)' }]);
  });

  test.each([
    ['every read now fills it in', 'internal-only', true],
    ['only the fault leads to that', 'wrong-reply', false],
  ])('after the healthy runs, where %s, is %s', (_when, harm, hasExpired) => {
    const [calls, filled] = [[view(), reading('v')], setting('theme', 'plain')];
    const settling = new Settling(learned([calls]).reference, redactor);
    const steps = settling.conclude([
      { kind: 'delay', path: [{ ...fault, id: 'f', discriminator: {} }] },
    ]);
    let step = steps.next();
    while (!step.done) {
      const healthy = [calls, hasExpired ? [filled] : []];
      step = steps.next(
        recordingOf(step.value.length > 0 ? [[...calls, fault], [filled]] : healthy),
      );
    }
    expect(harmOf(step.value.execution.outcome)).toBe(harm);
  });

  test.each([
    ['plain', 'internal-only'],
    ['dark', 'wrong-reply'],
  ])('and whose removal with the value %s is %s', (value, harm) => {
    const filled = setting('theme', 'plain');
    const removed = { ...filled, before: { ...filled.after, id: 2, value }, after: null };
    const calls = [view(), reading('v')];
    expect(
      harmOf(
        outcomeOf(
          [calls, [filled]],
          [
            [...calls, fault],
            [removed, filled],
          ],
        ),
      ),
    ).toBe(harm);
  });

  test.each([
    ["holds the customer's word", setting('used_WINTER', 'yes')],
    ['belongs to someone', setting('bonus', 'taken', { user_id: 4 })],
    ['holds a new code', setting('voucher', 'c0ffee12ab34')],
  ])('is business if it %s', (_what, left) => {
    expect(harmOf(failedWith(left))).toBe('half-done');
  });

  test.each([
    ['plain', 'internal-only'],
    ['dark', 'silent-loss'],
  ])('and that a write of another test sets to %s is %s', (value, harm) => {
    const tests = [
      learned([[view(), reading('v')], [setting('theme', 'plain')]]),
      learned([[buy(), reading('b')], [setting('theme', value, {}, 'b')]]),
    ];
    shareRoles(tests);
    expect(harmOf(under(tests[1], [[buy(), FAULT, reading('b')]]).outcome)).toBe(harm);
  });
});

test('a number that a retry counted twice is reported, though an id shifted just as it did', () => {
  const booked = (count, ...calls) => [
    [buy(), ...calls],
    [row('bookings', { id: count, item: 'teapot', seats: count })],
  ];
  expect(harmOf(outcomeOf(booked(1), booked(2, FAULT)))).toBe('wrong-reply');
});

describe('a write that whichever request comes first makes', () => {
  const NOW = new Date(START + 150).toISOString();
  const seen = (entryKey, id = 4) =>
    row('people', { id, seen: NOW }, { before: { id, seen: null }, entryKey });
  const prefs = (entryKey, id = 4) =>
    row('prefs', { id: 1, user_id: id, tone: 'plain' }, { entryKey });
  const wish = call('w', 'test shop POST /wish', 10, 50, answer({}));
  const buyLater = [wish, buy()];

  function harmLeaving(write, otherTest, { own = [ORDER], left = write('b') } = {}) {
    const tests = [[[buy()], [...own, write('b')]], otherTest].map((it) => learned(it));
    shareRoles(tests);
    const { outcome } = under(tests[0], [[buy(FAILED), FAULT], [left]]);
    return [harmOf(outcome), ...(outcome.internal ?? []).map(({ name }) => name)];
  }

  test.each([
    [seen, 'db people.seen'],
    [prefs, 'db prefs (first use)'],
  ])('leaves a failure clean, and is asked about as records', (write, name) => {
    const otherTest = [buyLater, [write('w'), ORDER]];
    expect(harmLeaving(write, otherTest)).toEqual(['clean-failure', name]);
  });

  test.each([
    ['no request was seen to do without it', [[wish], [seen('w')]]],
    ['the other test wrote another row', [buyLater, [seen('w', 5), ORDER]]],
    [
      'only a repeat of the same request did without it',
      [
        [buy(), { ...buy({}, 300), key: 'c' }],
        [seen('b'), ORDER],
      ],
    ],
    ['it is all that its request does', [buyLater, [seen('w')]], { own: [] }],
  ])('is half done where %s', (_why, otherTest, options = undefined) => {
    expect(harmLeaving(seen, otherTest, options)[0]).toBe('half-done');
  });

  test('is half done where a test adds a second such row, as to a ledger', () => {
    const twice = [
      [...buyLater, { ...buy({}, 300), key: 'c' }],
      [prefs('w'), prefs('b'), ORDER],
    ];
    expect(harmLeaving(prefs, twice)).toEqual(['half-done']);
  });

  test('is half done where the later request wrote one too, after many other rows', () => {
    const many = Array.from({ length: 100 }, (_, id) => row('lines', { id, number: id }));
    expect(harmLeaving(prefs, [buyLater, [prefs('w'), ...many, prefs('b')]])).toEqual([
      'half-done',
    ]);
  });

  test('is half done where the row holds what the customer sent', () => {
    const basket = (entryKey) =>
      row('baskets', { id: 1, user_id: 4, item: 'teapot' }, { entryKey });
    const own = [row('visits', { id: 1, user_id: 4 })];
    expect(harmLeaving(basket, [buyLater, [basket('w'), ...own]], { own })).toEqual(['half-done']);
  });
});

test.each([
  ['260310120000', '260310120500', undefined],
  ['20260310120000', '20260310120500', undefined],
  ['260310120000', '260310110500', 'wrong-reply'],
  ['190310120000', '190310120500', 'wrong-reply'],
])(
  'a name that held %s in two quick healthy runs, and five minutes later %s',
  (then, now, harm) => {
    const named = (stamp) => [
      row('uploads', { id: 1, item: 'teapot', file: `${stamp}_photo.png` }),
    ];
    const period = { from: START + 300_000, to: START + 300_900 };
    const outcome = outcomeOf([[buy()], named(then)], [[buy(), FAULT], named(now), { period }]);
    expect(harmOf(outcome)).toBe(harm);
  },
);
