import { uncommittedKeysIn } from '../../../controller/analysis/interpret/rollbacks';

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
