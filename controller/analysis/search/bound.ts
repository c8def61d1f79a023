import { parseFault } from '../../../wire/faults';
import { DEADLOCKS } from '../../../wire/faults/definition';
import { LATE_REPEAT, overtaken } from '../../../wire/faults/overtaken';
import { race } from '../../../wire/faults/race';
import { traitsOf, withoutApiName } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Bound } from '../../model/plan';
import { labelOf } from '../identity/name';
import { fitsGlob } from '../identity/template';

/** The fault kinds within the bound that can land on a call. */
export function kindsFor(call: Call, bound: Bound): string[] {
  const { services, operations } = bound;
  // Of a read that is repeated until its answer changes, only the first is faulted.
  if (call.poll || call.parting) return [];
  if (services.length > 0 && !services.includes(call.from) && !services.includes(call.to))
    return [];
  if (operations.length > 0 && !operations.some((glob) => fitsOperation(glob, call))) return [];
  // Unread traffic is recorded only where the user opted in, whatever the protocols.
  const isChosen = traitsOf(call.protocol).unread || bound.protocols.includes(call.protocol);
  if (call.parent !== null && !isChosen) return [];
  const isSpared = call.outside && !services.includes(call.to);

  return withFurtherKinds(bound, call).filter((text) => {
    const { definition, interference, appliesToCall, isDefaultOn } = parseFault(text);
    if (bound.byDefault && !isDefaultOn(call)) return false;
    if (isSpared && interference.deliveries > 1) return false;
    const awaitsReply = interference.deliveries > 0 && !interference.together;
    if (!appliesToCall(call) || (awaitsReply && call.unanswered)) return false;
    if (interference.waits && !mayBePassed(call, text)) return false;
    if (definition === race && call.readsThenWrites) return true;
    return definition.customer ? call.parent === null && call.write : call.parent !== null;
  });
}

const mayBePassed = ({ passing }: Call, kind: string): boolean =>
  kind === LATE_REPEAT ? passing?.at === 'sent' : passing !== undefined;

function withFurtherKinds({ faults, byDefault }: Bound, call: Call): string[] {
  const { furtherErrors = {} } = traitsOf(call.protocol);
  const codes = faults.includes('error') ? Object.keys(furtherErrors) : [];
  const deadlock = DEADLOCKS[call.protocol];
  if (byDefault && deadlock && call.write && call.uncommitted) codes.push(deadlock);
  const repeats = faults.includes(overtaken.name) ? [LATE_REPEAT] : [];
  return [...new Set([...faults, ...codes.map((code) => `error:${code}`), ...repeats])];
}

export function fitsOperation(glob: string, call: Parameters<typeof labelOf>[0]): boolean {
  const { protocol, operation } = call;
  const names = [operation, withoutApiName(protocol, operation), labelOf(call)];
  return names.some((name) => fitsGlob(glob, name));
}
