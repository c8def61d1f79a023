// Learns whose state Heckler sees without counting the calls to them.
import { traitsOf } from '../../../../wire/protocols';
import { urlVariable } from '../../../../wire/stack';
import type { Identified } from '../../identity/identify';
import { type Readers, relayKeyOf } from './call-effects';
import type { NamedRun } from './named-run';

/** `observedUrls` are those of the declared observations, as written. */
export function learnReaders({ recording, calls }: NamedRun, observedUrls: string[]): Readers {
  const stores = recording.storesRead ?? [];
  const toStores = calls.filter(
    ({ record }) =>
      stores.includes(record.to) || traitsOf(record.protocol).statements !== undefined,
  );
  const storeUsers = new Set(toStores.map(({ record }) => record.from));
  const writingToStores = new Set(
    toStores.filter(({ record }) => record.write).map(({ parent }) => parent),
  );
  const byId = new Map<string | null, Identified>(calls.map((call) => [call.name.id, call]));
  // A gateway only passes the customer's request on to the service that keeps the state.
  const isPassedOn = ({ name, parent }: Identified): boolean =>
    byId.get(parent)?.name.operation === name.operation && storeUsers.has(name.to);
  const relayed = calls.filter((call) => writingToStores.has(call.name.id) || isPassedOn(call));

  const callees = [...new Set(calls.map(({ record }) => record.to))];
  const isObserved = (service: string): boolean =>
    observedUrls.some((url) => new RegExp(`\\b${urlVariable(service)}(_\\d+)?\\b`).test(url));
  return {
    stores,
    relayed: [...new Set(relayed.map(({ name }) => relayKeyOf(name)))],
    consumed: [...new Set(consumedIn(calls, byId).map(({ name }) => relayKeyOf(name)))],
    partial: callees.filter(isObserved),
  };
}

/** The jobs and messages that led to a write. */
function consumedIn(calls: Identified[], byId: Map<string | null, Identified>): Identified[] {
  const ancestorsOf = ({ parent }: Identified): Identified[] => {
    const call = byId.get(parent);
    return call ? [call, ...ancestorsOf(call)] : [];
  };
  return calls
    .filter(({ record }) => record.write && !record.delivery && !record.endsTransaction)
    .flatMap(ancestorsOf)
    .filter(({ record }) => record.enqueues);
}
