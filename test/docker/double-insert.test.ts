import { copyProject, heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker', 'curl'], 'a transaction that is retried blindly', () => {
  test('inserts twice when the reply to its COMMIT is lost, and only then', async () => {
    const project = copyProject('test/fixtures/double-insert');
    const args = 'run --json --faults reset,reply-lost --idle 0s -- sh test.sh'.split(' ');
    const { code, json, stderr } = await heckler(project, args);
    expect({ code, stderr }).toMatchObject({ code: 1 });

    const faulted = json.executions.slice(1);
    const insert = 'INSERT INTO orders (item) VALUES (?)';
    const summary = ({ faults: [{ kind, operation }], verdict }) =>
      `${kind} ${operation}: ${verdict}`;
    expect(faulted.map(summary).filter((line) => line.endsWith('failed'))).toEqual([
      'reply-lost COMMIT: failed',
    ]);
    expect(faulted.map(({ faults }) => faults[0].fired)).toEqual(Array(6).fill(true));

    const { calls } = faulted.find(({ verdict }) => verdict === 'failed');
    expect(calls.map(({ operation, result }) => `${operation}: ${result}`)).toEqual(
      ['reset', 'OK'].flatMap((commit) => ['BEGIN: OK', `${insert}: OK`, `COMMIT: ${commit}`]),
    );
  }, 300_000);
});
