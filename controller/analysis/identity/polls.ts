// A poll asks again until the answer changes. How often is chance, so only the first is faulted.
import type { CallRecord } from '../../../wire/call';
import { groupBy } from '../../model/group';

/** A service that asks again sooner than this is not waiting for anything. */
const LEAST_PAUSE_MS = 10;

/** The keys of the later polls, and of all the calls beneath them. Records are in order of start. */
export function pollKeysIn(records: CallRecord[]): Set<string> {
  const inner = records.filter(({ parentKey }) => parentKey !== null);
  const repeats = [...groupBy(inner, ({ parentKey }) => parentKey).values()]
    .flatMap(sameReadsIn)
    .filter(isPolling)
    .flatMap((reads) => reads.slice(1));

  const keys = new Set(repeats.map(({ key }) => key));
  for (const { key, parentKey, poll } of records)
    if (poll || (parentKey !== null && keys.has(parentKey))) keys.add(key);
  return keys;
}

/** Groups the successful reads of one thing that no write lies between. A retry is not among them. */
function sameReadsIn(siblings: CallRecord[]): CallRecord[][] {
  let writes = 0;
  const reads = siblings.flatMap((record) => {
    const { write, reply, fault, to, operation, query, request } = record;
    if (write) writes++;
    if (write || fault !== undefined || reply?.class !== 'success') return [];
    return { record, thing: JSON.stringify([writes, to, operation, query, request.body]) };
  });
  return [...groupBy(reads, ({ thing }) => thing).values()].map((same) =>
    same.map(({ record }) => record),
  );
}

function isPolling(reads: CallRecord[]): boolean {
  const pauses = reads.slice(1).map(({ startedAt }, at) => startedAt - (reads[at]?.endedAt ?? 0));
  const answers = new Set(reads.map(({ reply }) => reply?.body));
  return answers.size > 1 && pauses.every((ms) => ms >= LEAST_PAUSE_MS);
}
