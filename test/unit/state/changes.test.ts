import fc from 'fast-check';
import { stateChangesOf } from '../../../controller/analysis/state/changes';
import { traitsOf } from '../../../wire/protocols';

const call = (key, parentKey, operation, [startedAt, endedAt], fields = {}) => ({
  ...{ key, parentKey, operation, startedAt, endedAt, write: true },
  ...{ to: parentKey ? 'db' : 'app', protocol: parentKey ? 'postgres' : 'http' },
  request: { body: '' },
  ...fields,
});
const row = (table, before, after, fields = {}) => ({
  ...{ store: 'db', table, isKey: false, rowId: table, before, after },
  ...fields,
});
const look = (at, ...rows) => ({ startedAt: at, endedAt: at + 1, rows });
const changesOf = (records, looks, traffic = {}) =>
  stateChangesOf(looks, { records, sightings: [], blindSpots: [], ...traffic }, String);
const causes = (...args) => changesOf(...args).map(({ table, entryKey }) => `${table} ${entryKey}`);

const ORDER = [call('a', null, 'POST /', [10, 22]), call('a1', 'a', 'UPDATE orders SET', [11, 12])];

describe('the cause of a change', () => {
  test("is the request under way, also for a trigger's row, but not for the test's own", () => {
    const looks = [
      look(5, row('users', null, { id: 1 })),
      look(20, row('orders', null, { id: 1 }), row('audit', null, { id: 1 })),
      look(30, row('orders', { id: 1 }, null)),
    ];
    expect(causes(ORDER, looks)).toEqual(['orders a', 'audit a']);
  });

  test('is the request that set the work off, even while a later one is under way', () => {
    const records = [
      ...ORDER,
      call('b', null, 'POST /', [30, 42]),
      call('b1', 'b', 'INSERT INTO notes', [31, 32]),
      call('job', 'a', 'DELIVER', [33, 38], { to: 'worker', protocol: 'amqp' }),
      call('job1', 'job', 'INSERT INTO parcels', [34, 35]),
    ];
    const looks = [look(28), look(40, row('parcels', null, {}), row('notes', null, {}))];
    expect(causes(records, looks)).toEqual(['parcels a', 'notes b']);
  });

  test.each([
    ['SELECT * FROM mails', false],
    ['UPDATE mails SET', true],
  ])("is not an earlier request whose job's %s is still under way", (operation, write) => {
    const records = [
      ORDER[0],
      call('a1', 'a', 'INSERT INTO orders', [11, 12], { request: { body: 'alice gold paid' } }),
      call('job', 'a', 'DELIVER', [15, 90], { to: 'worker', protocol: 'amqp' }),
      call('job1', 'job', operation, [16, 89], { write }),
      call('b', null, 'POST /cancel', [30, 42]),
      call('b1', 'b', 'UPDATE orders SET', [31, 32], { request: { body: 'cancelled' } }),
    ];
    const paid = { name: 'alice', plan: 'gold', status: 'paid' };
    const cancelled = row('orders', paid, { ...paid, status: 'cancelled' });
    const looks = [look(20, row('orders', null, paid)), look(28), look(40, cancelled)];
    expect(causes(records, looks)).toEqual(['orders a', 'orders b']);
  });

  test('is the request that commits it after a look, while another writes to that table', () => {
    const records = [
      call('a', null, 'POST /', [10, 50]),
      call('a1', 'a', 'INSERT INTO users', [11, 12], { request: { body: 'alice' } }),
      call('a2', 'a', 'COMMIT', [33, 34]),
      call('b', null, 'POST /', [30, 42]),
      call('b1', 'b', 'INSERT INTO users', [35, 36], { request: { body: 'brian' } }),
    ];
    const looks = [look(20), look(40, row('users', null, { name: 'alice' }))];
    expect(causes(records, looks)).toEqual(['users a']);
  });

  test('is, of two requests at once, the one whose write held its values', () => {
    const insert = (key, body) =>
      call(`${key}1`, key, 'INSERT INTO users', [11, 12], { request: { body } });
    const records = [ORDER[0], call('b', null, 'POST /', [10, 22])];
    records.push(insert('a', '["alice"]'), insert('b', '["brian"]'));
    expect(causes(records, [look(20, row('users', null, { name: 'alice' }))])).toEqual(['users a']);
  });

  test('is never known background work, but may be late work on an unread connection', () => {
    const beat = { to: 'db', protocol: 'postgres', operation: 'UPDATE beats SET', reason: 'noise' };
    expect(causes(ORDER, [look(20, row('beats', {}, { n: 1 }))], { sightings: [beat] })).toEqual(
      [],
    );
    const late = [look(20), look(50, row('parcels', null, {}))];
    expect(causes(ORDER, late, { blindSpots: [{ to: 'db:5432' }] })).toEqual(['parcels a']);
  });
});

test("a polling worker's change to a request's row belongs to that request", () => {
  const claim = { to: 'db', protocol: 'postgres', operation: 'UPDATE orders SET', reason: 'noise' };
  const [placed, shipped] = [{ status: 'new' }, { status: 'shipped' }];
  const looks = [look(20, row('orders', null, placed)), look(50, row('orders', placed, shipped))];
  expect(changesOf(ORDER, looks, { sightings: [claim] })).toMatchObject([
    { before: null, after: shipped, entryKey: 'a' },
  ]);
});

test('only the net change counts, whichever steps the looks catch', () =>
  fc.assert(
    fc.property(fc.array(fc.option(fc.record({ n: fc.nat(2) })), { minLength: 2 }), (versions) => {
      const steps = versions.slice(1).map((after, at) => row('orders', versions[at], after));
      const records = [call('a', null, 'POST /', [0, 1000])];
      const each = steps.map((step, at) => look(at + 1, step));
      const once = [look(1, row('orders', versions[0], versions.at(-1)))];
      const net = (looks) => changesOf(records, looks).map(({ before, after }) => [before, after]);
      expect(net(each)).toEqual(net(once));
    }),
    { seed: 13 },
  ));

describe("a request's job that writes only after the next request", () => {
  const [PLACED, STOCKED] = [null, { status: 'new', points: 5 }];
  const place = () => ({ status: 'paid', points: 5 });
  const refund = (order) => ({ ...order, status: 'refunded', points: order.points - 2 });

  /** What each request changed, if the job's step comes at this time. The refund's comes at 31. */
  function changesWith(start, first, job, jobAt) {
    const records = [
      ...ORDER,
      call('b', null, 'POST /refund', [30, 42]),
      call('b1', 'b', 'UPDATE orders SET', [31, 32]),
      call('job', 'a', 'DELIVER', [jobAt, jobAt + 1], { to: 'worker', protocol: 'amqp' }),
      call('job1', 'job', 'UPDATE orders SET', [jobAt, jobAt + 1]),
    ];
    const steps = [
      [20, first],
      [40, refund],
      [jobAt + 2, job],
    ].sort(([a], [b]) => a - b);
    let now = start;
    const looks = steps.map(([at, step]) =>
      step ? look(at, row('orders', now, (now = step(now)))) : look(at),
    );
    const changes = changesOf(records, looks);
    return Object.fromEntries(changes.map((it) => [it.entryKey, [it.before, it.after]]));
  }

  test('gives the changes of a prompt job, if their order does not matter', () => {
    const jobs = fc.record({ points: fc.integer({ min: 1, max: 99 }), mark: fc.string() });
    const starts = fc.constantFrom([PLACED, place], [STOCKED, place], [STOCKED, undefined]);
    const property = fc.property(starts, jobs, ([start, first], { points, mark }) => {
      const job = (order) => ({ ...order, mark, points: order.points + points });
      const prompt = changesWith(start, first, job, 24);
      expect(Object.keys(prompt)).toEqual(['a', 'b']);
      expect(changesWith(start, first, job, 50)).toEqual(prompt);
    });
    fc.assert(property, { seed: 3 });
  });

  test('takes from that request what it overwrites', () => {
    const ship = (order) => ({ ...order, status: 'shipped' });
    expect(changesWith(PLACED, place, ship, 24).b[1].status).toBe('refunded');
    expect(changesWith(PLACED, place, ship, 50).b[1].status).toBe('shipped');
  });
});

test.each([
  [
    'this',
    'ord_7001',
    [
      { status: 'paid', rewarded: true },
      { status: 'refunded', rewarded: true },
    ],
  ],
  [
    'another',
    'ord_9',
    [
      { status: 'paid', rewarded: false },
      { status: 'refunded', rewarded: true },
    ],
  ],
])(
  'where one look shows two updates, a job that names %s row gets just its share',
  (_, id, afters) => {
    const update = (key, parent, field, body, at) =>
      call(key, parent, `UPDATE orders SET ${field} = ?`, [at, at + 1], { request: { body } });
    const records = [
      ...ORDER,
      call('b', null, 'POST /refund', [30, 42]),
      update('b1', 'b', 'status', '["refunded","ord_7001"]', 31),
      call('job', 'a', 'DELIVER', [33, 36], { to: 'worker', protocol: 'amqp' }),
      update('job1', 'job', 'rewarded', `["t","${id}"]`, 34),
    ];
    const paid = { id: 'ord_7001', status: 'paid', rewarded: false };
    const step = (before, after) => row('orders', before, after, { idField: 'id' });
    const looks = [
      ...[look(20, step(null, paid)), look(28)],
      look(40, step(paid, { ...paid, status: 'refunded', rewarded: true })),
    ];
    expect(changesOf(records, looks).map(({ after }) => after)).toMatchObject(afters);
  },
);

test.each([
  ['postgres', 'INSERT INTO t VALUES (?) ON CONFLICT (id) DO UPDATE SET n = excluded.n', true],
  ['postgres', 'INSERT INTO t VALUES (?) ON CONFLICT (id) DO UPDATE SET n = t.n + ?', false],
  ['postgres', 'INSERT INTO t VALUES (?) ON CONFLICT DO NOTHING', true],
  ['mysql', 'INSERT INTO t VALUES (?) ON DUPLICATE KEY UPDATE n = n + ?', false],
  ['mysql', 'INSERT INTO t VALUES (?)', false],
])('on %s, whether a second %s changes nothing: %s', (protocol, operation, expected) => {
  const statement = { operation, request: { body: '' } };
  expect(traitsOf(protocol).statements.isRepeatable(statement)).toBe(expected);
});
