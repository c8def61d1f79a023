// The writes that dependencies with no reader carried out: a charge, a mail, a publish.
import { parseBody } from '../../../../wire/content';
import { traitsOf } from '../../../../wire/protocols';
import { jobNounOf } from '../../../../wire/protocols/jobs';
import { isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Identified } from '../../identity/identify';
import {
  type CallEvent,
  deliveriesOf,
  isToStore,
  leavesApp,
  type RequestTrace,
  wasCarriedOut,
} from './events';
import type { SeenEffect } from './history';
import { type Readers, relayKeyOf } from './readers';
import { exactRequestOf, proofOfOnce, repeatKeyOf } from './repeats';

export function callEffects(
  { key, caused }: RequestTrace,
  readers: Readers,
  faultAt = -Infinity,
): SeenEffect[] {
  const writes = caused.flatMap(triesOf).filter(({ name, record }) => {
    // What comes of a delivery or a callback shows in the calls that it causes.
    if (!wasCarriedOut(record) || record.delivery || record.callback) return false;
    const isSeenElsewhere =
      readers.stores.includes(record.to) || readers.relayed.includes(relayKeyOf(name));
    return record.enqueues ? !readers.consumed.includes(relayKeyOf(name)) : !isSeenElsewhere;
  });
  const isStateful = ({ name }: Identified): boolean => readers.stateful.includes(relayKeyOf(name));
  const tries = groupBy(writes, (call) => repeatKeyOf(call.record, isStateful(call)) ?? call);
  return [...tries].flatMap(([repeatKey, calls]) => {
    const [call] = calls;
    const { record, children } = call;
    const records = calls.map((one) => one.record);
    const times = records.reduce((sum, one) => sum + deliveriesOf(one), 0);
    const shownBy = readers.observed.includes(relayKeyOf(call.name))
      ? `an observation of ${record.to} shows what it does`
      : record.enqueues && children.length > 0
        ? 'what its consumer did is compared'
        : undefined;
    const effect: SeenEffect = {
      ...namesOf(call),
      source: 'call',
      request: key,
      value: valueOf(call),
      leavesApp: leavesApp(call) && !isStateful(call),
      relayed: children.some((child) => child.record.write && isToStore(child.record)),
      prompt: true,
      beforeFault: records.every(({ endedAt }) => endedAt < faultAt),
      shownBy,
    };
    if (typeof repeatKey !== 'string') return Array<SeenEffect>(times).fill(effect);
    return { ...effect, repeats: times - 1, countedOnce: proofOfOnce(records) };
  });
}

/** A call that a fault delivered twice is two tries, where both of its replies were kept. */
function triesOf(call: CallEvent): CallEvent[] {
  const { firstReply, reply } = call.record;
  if (!firstReply) return [call];
  return [firstReply, reply].map((one) => ({
    ...call,
    record: { ...call.record, reply: one, fault: undefined },
  }));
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
