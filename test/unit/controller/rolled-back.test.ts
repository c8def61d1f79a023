import { planId } from '../../../controller/analysis/search/plan';
import { uncommittedKeysIn } from '../../../controller/analysis/interpret/rollbacks';
import { exploreSuite } from '../../../controller/analysis/suite/explore-suite';

describe('a statement is undone by a cut', () => {
  const inTurn = (protocol, operations, overrides = {}) =>
    operations.map((operation, at) => ({
      ...{ key: operation, protocol, operation, transaction: 'one' },
      ...{ startedAt: 10 * at, endedAt: 10 * at + 5, ...overrides },
    }));
  const undone = (records) => [...uncommittedKeysIn(records)];

  test.each(['postgres', 'mysql'])('inside a transaction of %s', (protocol) => {
    const plain = ['SELECT a FROM t FOR UPDATE', 'insert into t values (?)'];
    const mayCommit = ['CALL pay(?)', 'CREATE TABLE u (a int)', 'UPDATE t SET a = ?; COMMIT'];
    const records = inTurn(protocol, [...plain, ...mayCommit, 'UPDATE t SET …', 'COMMIT']);
    expect(undone(records)).toEqual(plain);
  });

  test.each([
    ['outside one', inTurn('mysql', ['DELETE FROM t'], { transaction: undefined })],
    ['in a pipeline', inTurn('postgres', ['DELETE FROM t', 'COMMIT'], { endedAt: 50 })],
    ['where a transaction outlives its connection', inTurn('mongodb', ['insert orders'])],
  ])('but not %s', (_where, records) => {
    expect(undone(records)).toEqual([]);
  });
});

describe('a lost reply', () => {
  const call = (id, parent, more) => ({
    ...{ id, parent, operation: id, discriminator: {}, occurrence: 1, write: true },
    ...{ from: 'shop', to: 'db', protocol: 'postgres', startMs: 0, endMs: 1, ...more },
  });
  const calls = [
    call('POST /', null, { from: 'test', to: 'shop', protocol: 'http' }),
    call('INSERT', 'POST /', { uncommitted: true }),
    call('COMMIT', 'POST /'),
  ];
  const healthy = { id: 'healthy', plan: [], calls, troubles: [] };
  const usual = {
    ...{ faults: ['reset', 'reply-lost'], protocols: ['postgres'], services: [], operations: [] },
    ...{ byDefault: true, prune: true, maxFaults: 1 },
  };
  const search = (bound, tests = undefined) =>
    exploreSuite(new Map([['healthy', healthy]]), { ...usual, ...bound }, tests);
  const named = ([{ kind, path }]) => `${kind} ${path.at(-1).id}`;

  test('is left to the cut before its statement, in whichever test that is tried', () => {
    const shared = Object.fromEntries(calls.map(({ id }) => [id, { test: 'one', call: id }]));
    const tests = [
      { name: 'one', healthy, shared: {} },
      { name: 'other', healthy, shared },
    ];
    const { pending, pruned } = search({}, tests);
    expect(pending.map(named).sort()).toEqual([
      'reply-lost COMMIT',
      'reset COMMIT',
      'reset INSERT',
    ]);
    const cut = planId(pending.find((plan) => named(plan) === 'reset INSERT'));
    expect(pruned.filter(({ plan }) => named(plan) === 'reply-lost INSERT')).toMatchObject([
      { reason: 'shared', standIn: cut },
      { reason: 'rolled-back', standIn: cut },
    ]);
  });

  test.each([
    ['the user named the faults', { byDefault: false }],
    ['nothing is to be pruned', { prune: false }],
  ])('is tried when %s', (_when, bound) => {
    expect(search(bound).pending.map(named)).toContain('reply-lost INSERT');
  });
});
