// Learns which calls are accounted for by state that Heckler reads, and so are no effects themselves.
import type { CallShape } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { groupBy } from '../../../model/group';
import { wordTokensOf } from '../values/tokens';
import { type CallEvent, isToStore, lineOf, type RequestTrace } from './events';
import type { Roles, SeenEffect } from './history';
import { leavesOf, wordsSent } from './words';
import { bodyAsData } from './reply-content';
import { isWriteTo, type StoredEffect } from './stored-effects';
import { movementsOf } from '../values/counters';

/** A shorter word, such as a count, turns up in any row. */
const SHORTEST_WORD = 3;

export interface Readers {
  /** The stores that Heckler reads. */
  stores: string[];
  /** The kinds of call whose callee keeps what they did in a store: see `relayKeyOf`. */
  relayed: string[];
  /** The kinds of call whose callee keeps business records, though none with the call's own values. */
  stateful: string[];
  /** The kinds of call whose values an observation of their callee shows. */
  observed: string[];
  /** The kinds of job and message whose consumer writes, which then stands for them. */
  consumed: string[];
}

export const relayKeyOf = ({ to, operation }: CallShape): string => `${to} ${operation}`;

export function learnReaders(
  traces: RequestTrace[],
  stored: StoredEffect[],
  observations: SeenEffect[],
  roles: Roles,
  stores: string[],
): Readers {
  const isBusiness = ({ records }: StoredEffect): boolean =>
    ['met', 'presumed'].includes(roles[records.name]?.type ?? 'presumed');
  const byRequest = groupBy(stored, ({ request }) => request);
  const calls = traces.flatMap(({ caused }) => caused);
  const storeUsers = new Set(calls.flatMap(({ record }) => (isToStore(record) ? record.from : [])));

  const relayed: CallEvent[] = [];
  const stateful: CallEvent[] = [];
  for (const { key, caused } of traces) {
    for (const call of caused) {
      const writes = call.children.filter(({ record }) => record.write && isToStore(record));
      const left = leftBy(writes, byRequest.get(key) ?? [], caused);
      const kept = left.filter(isBusiness);
      // Statements to a store that is not read, and queued jobs, are effects in their own right.
      const isHandedOn = writes.some(
        ({ record }) =>
          record.enqueues || (!stores.includes(record.to) && traitsOf(record.protocol).statements),
      );
      // A gateway only passes the customer's request on to the service that keeps the state.
      const isPassedOn =
        call.cause?.name.operation === call.name.operation &&
        storeUsers.has(call.name.to) &&
        (kept.length > 0 || left.length === 0);
      if (isHandedOn || isPassedOn || accountFor(call, kept)) relayed.push(call);
      else if (kept.length > 0) stateful.push(call);
    }
  }
  const consumed = calls
    .filter(({ record }) => record.write && !record.delivery && !record.endsTransaction)
    .flatMap((call) => lineOf(call).slice(1))
    .filter(({ record }) => record.enqueues);
  const observed = calls.filter((call) => {
    const records = observations.filter(({ observedAt }) => observedAt === call.record.to);
    return call.record.write && accountFor(call, records, 1);
  });
  const kindsOf = (some: CallEvent[]): string[] => [
    ...new Set(some.map(({ name }) => relayKeyOf(name))),
  ];
  return {
    stores,
    relayed: kindsOf(relayed),
    stateful: kindsOf(stateful),
    observed: kindsOf(observed),
    consumed: kindsOf(consumed),
  };
}

/** A script, a procedure or a trigger changes rows that no call names. */
const leftBy = (writes: CallEvent[], rows: StoredEffect[], all: CallEvent[]): StoredEffect[] =>
  rows.filter(
    ({ change }) =>
      writes.some((write) => isWriteTo(write, change)) ||
      (writes.some(({ record }) => record.to === change.store) &&
        !all.some((call) => isWriteTo(call, change))),
  );

/** Whether some row holds what the call said or was told, or moved by one of its numbers. */
function accountFor(call: CallEvent, rows: SeenEffect[], shortest = SHORTEST_WORD): boolean {
  if (rows.length === 0) return false;
  const said = wordsSent(call);
  if (said.length === 0) return true;
  const told = leavesOf(bodyAsData(call.record.reply?.body ?? '')).flatMap(wordTokensOf);
  const telling = new Set([...said, ...told].filter(({ length }) => length >= shortest));
  return rows.some((row) => {
    const held = leavesOf(row.value).flatMap(wordTokensOf);
    const steps = [...movementsOf(row).values()].filter((by) => by !== 0).map(Math.abs);
    return (
      held.some((word) => telling.has(word) || (telling.size === 0 && said.includes(word))) ||
      steps.some((by) => said.includes(String(by)))
    );
  });
}
