import { STORE_KINDS } from '../../../state';
import type { Call } from '../../model/call';
import { UNREAD_DATA } from '../../model/run-header';
import type { Worker } from '../../runtime/execution/worker';

/** The services with no sidecar, and the stores that these healthy calls use but nothing reads. */
export function unreadParts({ stack, stores }: Worker, calls: Call[]): string[] {
  // A delivery goes the other way, from the store.
  const isStoreCall = (call: Call): boolean =>
    !call.delivery && STORE_KINDS.some(({ protocol }) => protocol === call.protocol);
  const used = calls.filter(isStoreCall).map(({ to }) => to);
  const unread = used.filter(
    (to) => !stores.readable.some(({ service }) => service === stores.fronts.storeAt(to)),
  );
  return [
    ...stack.unwrapped.map(({ service }) => `the calls of ${service}`),
    ...[...new Set(unread)].map((service) => UNREAD_DATA + service),
  ];
}
