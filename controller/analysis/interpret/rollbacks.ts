import type { CallRecord } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { groupBy } from '../../model/group';

/**
 * Marks the writes of each transaction that was seen to fail. One whose end was not seen may still
 * have been committed, so its writes stand.
 */
export function withRollbacks(records: CallRecord[]): CallRecord[] {
  const undone = new Set(transactionsIn(records).filter(wasUndone).flat());
  return records.map((call) =>
    undone.has(call) && call.write && !call.endsTransaction ? { ...call, rolledBack: true } : call,
  );
}

/** The statements that the server would undo if their connection were cut at the reply. */
export function uncommittedKeysIn(records: CallRecord[]): Set<string> {
  const statements = transactionsIn(records).flatMap((calls) => {
    const inOrder = calls.toSorted((a, b) => a.startedAt - b.startedAt);
    // A COMMIT that is sent without waiting may be carried out all the same.
    const isPipelined = inOrder.some(
      ({ endedAt }, at) => (inOrder[at + 1]?.startedAt ?? Infinity) < endedAt,
    );
    return isPipelined ? [] : calls.filter(endsWithConnection);
  });
  return new Set(statements.map(({ key }) => key));
}

const endsWithConnection = ({ protocol, operation }: CallRecord): boolean =>
  traitsOf(protocol).undoneByCut?.test(operation) ?? false;

function transactionsIn(records: CallRecord[]): CallRecord[][] {
  const inTransactions = records.filter(({ transaction }) => transaction !== undefined);
  return [...groupBy(inTransactions, ({ transaction }) => transaction).values()];
}

function wasUndone(calls: CallRecord[]): boolean {
  const ends = calls.filter(({ endsTransaction }) => endsTransaction);
  // A COMMIT is a write, and a ROLLBACK is none.
  if (ends.length > 0) return !ends.some((end) => end.write && mayHaveBeenCarriedOut(end));
  return calls.some(({ ending }) => ending === 'reset' || ending === 'hold-limit');
}

/** A fault that lets the work be done fires only once the reply has come. */
const mayHaveBeenCarriedOut = ({ reply, fault }: CallRecord): boolean =>
  reply ? reply.class === 'success' : fault === undefined;
