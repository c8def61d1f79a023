import { planId } from '../../../controller/analysis/search/plan';
import { sparedPlans } from '../../../controller/analysis/search/spared';
import { uncommittedKeysIn } from '../../../controller/analysis/state/rollbacks';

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
  const planOf = (kind, id) => [{ kind, path: [{ id, protocol: 'postgres', operation: id }] }];
  const calls = [{ id: 'insert', uncommitted: true }, { id: 'commit' }];
  const healthy = { id: 'healthy', plan: [], calls, troubles: [] };
  const lost = calls.map(({ id }) => planOf('reply-lost', id));
  const cuts = calls.map(({ id }) => planOf('reset', id));

  function spared({ pending = [...lost, ...cuts], ran = [], bound = {}, retained = [] }) {
    const executions = new Map([healthy, ...ran].map((execution) => [execution.id, execution]));
    const usual = { byDefault: true, learnsPatience: true, maxFaults: 1 };
    return sparedPlans(pending, executions, { ...usual, ...bound }, retained);
  }

  test('is left to the cut before its statement, unless that commits', () => {
    expect(spared({})).toEqual([
      { id: planId(lost[0]), plan: lost[0], standIn: planId(cuts[0]), reason: 'rolled-back' },
    ]);
  });

  const spoilt = { id: planId(cuts[0]), plan: cuts[0], calls: [], troubles: ['Killed.'] };
  test.each([
    ['no cut is planned', { pending: lost }],
    ['the cut was inconclusive', { pending: lost, ran: [spoilt] }],
    ['the user named the faults', { bound: { byDefault: false } }],
    ['it is a retained case', { retained: [lost[0]] }],
  ])('is tried when %s', (_when, search) => {
    expect(spared(search)).toEqual([]);
  });
});
