// The writes that dependencies with no reader carried out: a charge, a mail, a publish.
import type { CallRecord, CallShape } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { parseFault } from '../../../../wire/faults';
import { traitsOf } from '../../../../wire/protocols';
import { jobNounOf } from '../../../../wire/protocols/jobs';
import { isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Identified } from '../../identity/identify';
import { exactRequestOf, isSafeToRepeat, repeatKeyOf } from './repeats';
import type { RequestTrace } from './requests';
import type { SeenEffect } from './snapshot';

/** The services whose state Heckler sees in some other way than by the calls to them. */
export interface Readers {
  /** The stores that Heckler reads. */
  stores: string[];
  /** The kinds of call whose callee keeps what they did in a store: see `relayKeyOf`. */
  relayed: string[];
  /** The kinds of job and message whose consumer writes, which then stands for them. */
  consumed: string[];
  /** Services that an observation reads. It may not show all that they hold. */
  partial: string[];
}

export const relayKeyOf = ({ to, operation }: CallShape): string => `${to} ${operation}`;

const wasCarriedOut = ({ write, reply, rolledBack, endsTransaction }: CallRecord): boolean =>
  write && reply?.class === 'success' && !rolledBack && !endsTransaction;

export function callEffects({ key, caused }: RequestTrace, readers: Readers): SeenEffect[] {
  const writes = caused.filter(({ name, record }) => {
    // What comes of a delivery or a callback shows in the calls that it causes.
    if (!wasCarriedOut(record) || record.delivery || record.callback) return false;
    const isSeenElsewhere =
      readers.stores.includes(record.to) || readers.relayed.includes(relayKeyOf(name));
    return record.enqueues ? !readers.consumed.includes(relayKeyOf(name)) : !isSeenElsewhere;
  });
  const parents = new Set(caused.map(({ parent }) => parent));
  return [...groupBy(writes, ({ record }) => repeatKeyOf(record) ?? record).values()].flatMap(
    ([call]) => {
      const { name, record } = call;
      const isConsumed = record.enqueues && parents.has(name.id);
      const effect: SeenEffect = {
        ...namesOf(call),
        source: 'call',
        request: key,
        value: valueOf(call),
        mayRepeat: isConsumed || readers.partial.includes(record.to),
      };
      // The dependency answered both deliveries of a duplicate, though only one reply is recorded.
      const deliveries = record.fault ? parseFault(record.fault).interference.deliveries : 1;
      return deliveries > 1 && !isSafeToRepeat(record) ? [effect, effect] : [effect];
    },
  );
}

function namesOf({ name }: Identified): Pick<SeenEffect, 'name' | 'noun'> {
  const { to, protocol, operation, discriminator } = name;
  const label = traitsOf(protocol).identity?.label(operation, discriminator) ?? operation;
  const { statements, identity } = traitsOf(protocol);
  const noun =
    jobNounOf(operation) ??
    identity?.noun?.(discriminator) ??
    `${statements?.shorten(label) ?? label} to ${to}`;
  return { name: `${to} ${label}`, noun };
}

/** From the request as it was before redaction, so that two different secrets differ. */
function valueOf({ name, record }: Identified): unknown {
  const { operation, request } = record;
  const { query, body: text, hidden } = exactRequestOf(record);
  const body = text === '' ? {} : parseBody(text, request.headers);
  return {
    ...(isRecord(body) ? body : { body }),
    ...(operation !== name.operation && { '(operation)': operation }),
    ...(query && { '(query)': Object.fromEntries(new URLSearchParams(query)) }),
    ...(hidden.length > 0 && { '(secrets)': hidden }),
  };
}
