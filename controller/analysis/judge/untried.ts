// Gathers a run's blind spots. Whatever else finds one puts it in an execution's `untried`.
import type { BlindSpot } from '../../../wire/call';
import type { Execution } from '../../model/execution';
import type { Untried } from '../../model/project-question';
import { type RunHeader, UNREAD_DATA } from '../../model/run-header';
import { kindKeyOf } from '../late-work/kinds';

/** A replay claims nothing beyond its cases, so it has none. */
export function untriedIn(header: RunHeader, executions: Execution[]): Untried[] {
  if (header.command === 'replay') return [];
  const all = [...executions, ...(header.tests ?? []).map(({ healthy }) => healthy)];
  // The calls to such a store are read and faulted, and a person has said how to see its state.
  const isObserved = (part: string): boolean =>
    header.basis === 'observations' && part.startsWith(UNREAD_DATA);
  return [
    ...all.flatMap(({ untried = [] }) => untried).filter((one) => !isRecovery(one, executions)),
    ...all
      .flatMap(({ blindSpots }) => blindSpots)
      .filter(({ reason }) => !reason.startsWith('blocked'))
      .map((spot) => (spot.outside ? outsideCall(spot) : unreadRoute(spot))),
    ...(header.unread ?? []).filter((part) => !isObserved(part)).map(unreadPart),
  ];
}

/**
 * A call that faults bring about again and again is how the worker recovers, which a slow first run
 * may show too. Faulting it takes a second fault, so it lies outside the bound like any such call.
 */
function isRecovery({ workerCalls }: Untried, executions: Execution[]): boolean {
  const followsFault = (kind: string, { calls, outcome }: Execution): boolean => {
    const fault = calls.find((call) => call.fault);
    // An app that was started again is cold once more.
    if (!fault || fault.fault === 'crash' || outcome.crashed) return false;
    return calls.some((call) => call.startMs > fault.startMs && kindKeyOf(call) === kind);
  };
  const isRecurring = (kind: string): boolean =>
    executions.filter((execution) => followsFault(kind, execution)).length > 1;
  return workerCalls?.every(isRecurring) ?? false;
}

const unreadRoute = ({ from, to, reason }: BlindSpot): Untried => ({
  type: 'unread-route',
  name: `${from} → ${to}`,
  text: `The traffic from ${from} to ${to} was not read (${reason}), so none of its calls was faulted.`,
  remedy: 'For the tests, use a protocol that Heckler reads, as listed in docs/protocols.md.',
});

const outsideCall = ({ from, to, reason }: BlindSpot): Untried => ({
  type: 'outside-call',
  name: `${from} → ${to}: ${reason}`,
  text: `Some traffic from ${from} to ${to}, outside the stack, was not tried: ${reason}.`,
  remedy: 'Put a fake of it in the stack, or let a sandbox have real calls with --allow-outside.',
});

const unreadPart = (name: string): Untried => ({
  type: 'unread-part',
  name,
  text: `Heckler cannot see ${name}, so harm there would go unnoticed.`,
  remedy: "The run's notes say why. An observation in heckler.yaml can show such data.",
});
