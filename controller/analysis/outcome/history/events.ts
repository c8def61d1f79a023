// The calls of an execution, tied to one another once, so that no rule has to rebuild their tree.
import type { CallRecord } from '../../../../wire/call';
import { parseFault } from '../../../../wire/faults';
import { traitsOf } from '../../../../wire/protocols';
import type { Identified } from '../../identity/identify';
import { attemptKey } from '../../identity/name';
import { lateKeysIn, requestKeyOf } from '../../late-work/kinds';

export interface CallEvent extends Identified {
  cause?: CallEvent;
  children: CallEvent[];
  /** Nobody waited for it, or for the call that it was made for. */
  isLate: boolean;
}

/** An entry request, each time that it was polled, and all the calls that it caused. */
export interface RequestTrace {
  key: string;
  entries: [CallEvent, ...CallEvent[]];
  caused: CallEvent[];
}

export function traceRequests(calls: Identified[]): RequestTrace[] {
  const traces: RequestTrace[] = [];
  const placed = new Map<string | null, { event: CallEvent; trace: RequestTrace }>();
  const lateKeys = lateKeysIn(calls.map(({ record }) => record));
  const counts = new Map<string, number>();
  // A read of the very same thing, with no write in between, is a poll.
  const openReads = new Map<string, RequestTrace>();

  const traceOf = (entry: CallEvent): RequestTrace => {
    const polled = entry.record.write ? undefined : openReads.get(requestKeyOf(entry.record));
    polled?.entries.push(entry);
    if (polled) return polled;
    const attempt = attemptKey(entry.name);
    counts.set(attempt, (counts.get(attempt) ?? 0) + 1);
    const key = `${attempt} ${counts.get(attempt)}`;
    const trace: RequestTrace = { key, entries: [entry], caused: [] };
    traces.push(trace);
    if (entry.record.write) openReads.clear();
    else openReads.set(requestKeyOf(entry.record), trace);
    return trace;
  };

  for (const call of calls) {
    const above = placed.get(call.parent);
    const isLate = lateKeys.has(call.record.key);
    const event: CallEvent = { ...call, cause: above?.event, children: [], isLate };
    above?.event.children.push(event);
    above?.trace.caused.push(event);
    placed.set(call.name.id, { event, trace: above?.trace ?? traceOf(event) });
  }
  return traces;
}

/** The call, its cause, and so on up. */
export const lineOf = (call: CallEvent): CallEvent[] => [
  call,
  ...(call.cause ? lineOf(call.cause) : []),
];

export const recordsOf = ({ entries, caused }: RequestTrace): CallRecord[] =>
  [...entries, ...caused].map(({ record }) => record);

export const wasCarriedOut = ({ write, reply, rolledBack, endsTransaction }: CallRecord): boolean =>
  write && reply?.class === 'success' && !rolledBack && !endsTransaction;

/** The dependency answers both deliveries of a duplicate, though the caller gets only one reply. */
export const deliveriesOf = ({ fault }: CallRecord): number =>
  Math.max(1, fault ? parseFault(fault).interference.deliveries : 1);

/** Whether it speaks a store's protocol, be that store read or not. */
export function isToStore({ protocol }: CallRecord): boolean {
  const { statements, deliveryFaults } = traitsOf(protocol);
  return (statements ?? deliveryFaults) !== undefined;
}

/** A charge, a mail or a webhook: its callee passes it on to no other service. */
export const leavesApp = ({ record, children }: CallEvent): boolean =>
  !isToStore(record) &&
  !record.enqueues &&
  !record.delivery &&
  !record.callback &&
  children.every((child) => child.record.callback || isToStore(child.record));
