import type { CallRecord } from '../../../wire/call';
import { groupBy } from '../../model/group';

/**
 * Marks the writes of each transaction that was seen to fail. One whose end was not seen may still
 * have been committed, so its writes stand.
 */
export function withRollbacks(records: CallRecord[]): CallRecord[] {
  const inTransactions = records.filter(({ transaction }) => transaction !== undefined);
  const transactions = groupBy(inTransactions, ({ transaction }) => transaction);
  const undone = new Set([...transactions.values()].filter(wasUndone).flat());
  return records.map((call) =>
    undone.has(call) && call.write && !call.endsTransaction ? { ...call, rolledBack: true } : call,
  );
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
