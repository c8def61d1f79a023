import { CallTree } from '../../../controller/analysis/identity/path';
import { otherCustomerOf, Renewals } from '../../../controller/analysis/order/customers';
import { passingIn } from '../../../controller/analysis/order/passing';
import { racePointsOf } from '../../../controller/analysis/order/race-points';
import { runWithinPatience } from '../../../controller/analysis/staging/holds';
import { call } from './records';

describe('a request is held', () => {
  function points(steps, { write = true, ...more } = {}) {
    const entry = { id: 'entry', parent: null, write, startMs: 0, endMs: 1000 };
    const calls = steps.map((operation, at) => ({
      ...{ id: `${at}`, parent: 'entry', to: 'db', protocol: 'postgres', operation },
      ...{
        write: /^(insert|update|commit|POST)/.test(operation),
        startMs: 2 * at,
        endMs: 2 * at + 1,
      },
      ...more,
    }));
    return racePointsOf(entry, new CallTree([entry, ...calls])).map(({ id }) => Number(id));
  }
  const [read, update] = [
    (table) => `select n from ${table}`,
    (table) => `update ${table} set n = ?`,
  ];

  test('once, where one hold makes all its reads stale', () => {
    expect(points([read('a'), read('b'), 'begin', update('a'), update('b'), 'commit'])).toEqual([
      1,
    ]);
  });

  test('again, where a later read leads to a write', () => {
    expect(points([read('a'), update('a'), read('b'), update('c'), update('b')])).toEqual([0, 2]);
  });

  test('nowhere, if it writes before it reads', () => {
    expect(points([update('a'), read('a')])).toEqual([]);
  });

  test('at a read of something else only if it is meant to write', () => {
    expect(points([read('view'), update('a')])).toEqual([0]);
    expect(points([read('view'), update('a')], { write: false })).toEqual([]);
  });

  test('at a read of a service, unless that is answered from a recording', () => {
    const steps = ['GET /stock', 'POST /reservations'];
    expect(points(steps, { protocol: 'http' })).toEqual([0]);
    expect(points(steps, { protocol: 'http', outside: true })).toEqual([]);
  });
});

describe('other work can pass', () => {
  const passing = (records) =>
    Object.fromEntries(passingIn(records.map((record) => ({ record, name: { id: record.key } }))));
  const entry = call('a', 'test shop POST /orders', 0, 50);
  const commit = (at) =>
    call('a/c', 'shop db COMMIT', at, at + 1, {
      protocol: 'postgres',
      transaction: 't',
      endsTransaction: true,
    });
  const job = (more = {}) => [
    call('a/q', 'shop redis queue the job mail', 10, 11, {
      protocol: 'redis',
      enqueues: true,
      ...more,
    }),
    call('a/q/d', 'redis worker deliver the job mail', 60, 70, {
      protocol: 'redis',
      delivery: true,
    }),
  ];

  test('a commit that follows the queueing of its job', () => {
    expect(passing([entry, ...job(), commit(20)])).toEqual({
      'a/c': { at: 'request', calls: ['a/q/d'] },
    });
  });

  test('no commit that precedes it, or that the job is part of', () => {
    expect(passing([entry, commit(5), ...job()])).toEqual({});
    expect(passing([entry, ...job({ transaction: 't' }), commit(20)])).toEqual({});
  });

  test('a reply that a callback follows', () => {
    const charge = call('a/c', 'shop pay POST /charges', 5, 9);
    const hook = call('a/c/h', 'pay shop POST /hooks', 200, 210, { callback: true });
    expect(passing([entry, charge, hook])).toEqual({ 'a/c': { at: 'reply', calls: ['a/c/h'] } });
  });

  test("a job's write, if the next job from its sender writes to the same table", () => {
    const writing = (key, at, table) => [
      call(key, 'shop redis queue the job sync', 5, 6, { protocol: 'redis', enqueues: true }),
      call(`${key}/d`, 'redis worker deliver the job sync', at, at + 9, {
        protocol: 'redis',
        delivery: true,
      }),
      call(`${key}/d/w`, `worker db UPDATE ${table} SET n = ?`, at + 1, at + 2, {
        protocol: 'postgres',
      }),
    ];
    const first = [entry, ...writing('a/p', 60, 'orders')];
    expect(passing([...first, ...writing('a/q', 80, 'orders')])).toEqual({
      'a/p/d/w': { at: 'request', calls: ['a/q/d'] },
    });
    expect(passing([...first, ...writing('a/q', 80, 'mails')])).toEqual({});
  });

  test('a callback, if the next has its id and the test does not look in between', () => {
    const hook = (key, at, id) => [
      call(key, 'test pay POST /events', at, at + 1),
      call(`${key}/h`, 'pay shop POST /hooks', at + 5, at + 6, {
        callback: true,
        request: { headers: [], body: JSON.stringify({ orderId: id }) },
      }),
    ];
    const look = call('r', 'test shop GET /orders', 10, 11, { write: false });
    expect(passing([...hook('a', 0, 7), ...hook('b', 20, 7)])).toEqual({
      'a/h': { at: 'sent', calls: ['b/h'] },
    });
    expect(passing([...hook('a', 0, 7), ...hook('b', 20, 8)])).toEqual({});
    expect(passing([...hook('a', 0, 7), look, ...hook('b', 20, 7)])).toEqual({});
  });
});

test('a hold that its caller did not wait out is tried again, for half as long as it waited', () => {
  const runs = runWithinPatience([{ kind: 'race', staging: { hold: { limitMs: 1000 } } }]);
  const recording = (more) => ({
    records: [
      call('a', 'test shop POST /', 0, 900),
      call('a/r', 'shop db GET /', 10, 410, { held: true, ...more }),
    ],
  });
  runs.next();
  expect(runs.next(recording({ ending: 'abandoned' })).value[0].staging.hold.limitMs).toBe(200);
  expect(runs.next(recording({})).done).toBe(true);
});

describe('another customer', () => {
  const encoded = (data) => Buffer.from(JSON.stringify(data)).toString('base64');
  const sent = (target, body, { headers = [], got = {} } = {}) => ({
    ...{ service: 'shop', protocol: 'http', method: 'POST', target, operation: `POST ${target}` },
    ...{ headers, body: encoded(body), write: true, reply: { headers: [], body: encoded(got) } },
  });
  const entry = { to: 'shop', operation: 'POST /seats' };

  test('asks for the same seat in their own name', () => {
    const own = [
      sent('/seats', { guest: 'ada', seat: 'A1' }),
      sent('/seats', { guest: 'bea', seat: 'B2' }),
    ];
    expect([...otherCustomerOf(entry, 0, own, []).fields]).toEqual([['body.guest', 'bea']]);
    expect(otherCustomerOf(entry, 1, own, [])).toBeUndefined();
  });

  test('signs up and in first, and does nothing else that their test did', () => {
    const visit = (user) => [
      sent('/shows', { title: 'Tosca' }),
      sent('/users', { user }),
      sent('/sessions', { user }, { got: { token: `token-of-${user}` } }),
      sent('/seats', {}, { headers: [['Authorization', `Bearer token-of-${user}`]] }),
    ];
    const { setUp, fields } = otherCustomerOf(entry, 0, visit('ada'), [visit('bea')]);
    expect(setUp.map(({ target }) => target)).toEqual(['/users', '/sessions']);
    const renewals = new Renewals();
    renewals.learn(new Map([['body.token', 'token-of-bea']]), new Map([['body.token', 'fresh']]));
    expect(renewals.of(fields.get('header.authorization'))).toBe('Bearer fresh');
  });
});
