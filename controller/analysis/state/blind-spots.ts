// What a healthy run shows to be out of the readers' sight.
import type { Traffic } from '../../model/recording';
import { tablesWrittenBy } from '../identity/tables';
import { listOf } from '../wording/quantities';

export const NOT_READ = 'Its data is not restored, and only the calls to it show what changed.';

/** `found` are the services in which a store's server was found, readable or not. */
export function stateBlindSpots(
  { records, sightings }: Traffic,
  storeProtocols: string[],
  found: string[],
): string[] {
  // A delivery goes the other way, from the store.
  const unfound = [...records.filter(({ delivery }) => !delivery), ...sightings]
    .filter(({ from }) => !found.includes(from))
    .filter(({ to, protocol }) => storeProtocols.includes(protocol) && !found.includes(to))
    .map(({ to, outside }) =>
      outside
        ? `The store at ${to} is outside the stack, so it is left alone. ${NOT_READ}`
        : `${to} speaks like a store, but runs no server that Heckler can read. ${NOT_READ}`,
    );
  const busy = sightings
    .filter(({ to, reason }) => reason === 'noise' && found.includes(to))
    .flatMap((call) => tablesWrittenBy(call).map((table) => `${call.to} ${table}`));
  const background = `Background work writes to ${listOf([...new Set(busy)].sort())}, so a change there counts only in a row that a request has written.`;
  return [...new Set(unfound), ...(busy.length > 0 ? [background] : [])];
}
