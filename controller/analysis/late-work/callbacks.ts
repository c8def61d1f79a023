import type { CallRecord } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { RecordTree } from '../identity/record-tree';

/**
 * Flags the webhooks: writes that a service sends after it has answered a request, into a service
 * of the app. What a worker or a timer sends to a provider is none, for nothing would repeat it.
 */
export function withCallbacks(records: CallRecord[]): CallRecord[] {
  const tree = new RecordTree(records);
  const facingTest = new Set(records.flatMap(({ parentKey, to }) => (parentKey ? [] : to)));
  const callers = new Set(records.map(({ from }) => from));

  const isCallback = (call: CallRecord): boolean => {
    const parent = tree.call(call.parentKey);
    if (!parent || parent.delivery || !call.write || call.outside) return false;
    // A reply that Heckler holds back has been given, though its call is still open.
    const passesReply = parent.held && (facingTest.has(call.to) || call.to === parent.from);
    if (!traitsOf(call.protocol).servesCustomers) return false;
    if (!passesReply && !tree.isUnawaited(call)) return false;
    return parent.parentKey === null
      ? facingTest.has(call.to) && callers.has(call.to)
      : facingTest.has(call.to) || callers.has(call.to);
  };
  return records.map((call) => (isCallback(call) ? { ...call, callback: true } : call));
}
