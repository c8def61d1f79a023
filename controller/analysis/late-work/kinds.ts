import type { CallRecord, CallShape } from '../../../wire/call';
import { RecordTree } from '../identity/record-tree';
import { shapeKey } from '../identity/name';
import { shapeOf } from '../identity/naming';

/** An execution that waits asks for the keys of all its calls many times a second. */
function oncePerCall<Call extends object>(keyOf: (call: Call) => string): (call: Call) => string {
  const known = new WeakMap<Call, string>();
  return (call) => {
    if (!known.has(call)) known.set(call, keyOf(call));
    return known.get(call) as string;
  };
}

/** Equal for calls that differ only in their ids. */
export const kindKeyOf = oncePerCall((call: CallShape) => shapeKey(shapeOf(call)));

/** Equal for a request and its retries. */
export const requestKeyOf = oncePerCall(({ from, to, operation, query, request }: CallRecord) =>
  JSON.stringify([from, to, operation, query, request.body]),
);

/** A refusal of the request itself, such as a 404, is an answer that nobody tries again. */
export function hasFailed({ ending, substitute, reply, delivery, fault }: CallRecord): boolean {
  const got = (substitute ?? reply)?.class;
  if (ending !== 'replied' || got === 'server-error') return true;
  return got === 'client-error' && Boolean(delivery ?? fault);
}

/** The kinds of call that were faulted, or that failed. */
export const troubledKinds = (records: CallRecord[]): string[] => [
  ...new Set(
    records.filter((call) => call.fault ?? (call.parentKey && hasFailed(call))).map(kindKeyOf),
  ),
];

/**
 * The keys of the calls that nobody waited for, and of all that were made for them. A call that is left
 * behind by a request whose caller gave up was not meant to be late, and is not among them.
 */
export function lateKeysIn(records: CallRecord[]): Set<string> {
  const tree = new RecordTree(records);
  const abandoned = new Set(
    records.filter(({ ending }) => ending === 'abandoned').map(({ key }) => key),
  );
  const keys = new Set<string>();
  for (const call of records.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const parent = call.parentKey ?? '';
    if (keys.has(parent) || (tree.isUnawaited(call) && !abandoned.has(parent))) keys.add(call.key);
  }
  return keys;
}
