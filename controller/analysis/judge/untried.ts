// Gathers a run's blind spots. Whatever else finds one puts it in an execution's `untried`.
import type { BlindSpot } from '../../../wire/call';
import { isDeliveryOperation } from '../../../wire/protocols/jobs';
import type { PathStep } from '../../model/call';
import type { Execution } from '../../model/execution';
import type { Untried } from '../../model/project-question';
import { type RunHeader, UNREAD_DATA } from '../../model/run-header';
import { kindKeyOf } from '../late-work/kinds';
import { harmOf } from '../outcome/outcome-id';
import { callOf, planId } from '../search/plan';
import { coldCalls } from '../wording/untried';

/**
 * The executions in which all went well, but the app did not make the call that was to be faulted. A
 * healthy run made it by chance, or for a cache. A retained case must be tried, and is never among them.
 */
export function missingTheirCalls(header: RunHeader, executions: Execution[]): Execution[] {
  if (header.command === 'replay') return [];
  const retained = new Set(header.retained.map(({ plan }) => planId(plan)));
  return executions.filter(({ id, plan: [fault, ...others], calls, troubles, test, outcome }) => {
    if (!fault || others.length > 0 || retained.has(id)) return false;
    const wasMade = (step?: PathStep): boolean => calls.some((call) => call.id === step?.id);
    const wentWell = troubles.length === 0 && test.result === 'passed' && !harmOf(outcome);
    return wentWell && wasMade(fault.path[0]) && !wasMade(callOf(fault));
  });
}

/** A replay claims nothing beyond its cases, so it has none. */
export function untriedIn(
  header: RunHeader,
  executions: Execution[],
  missing: Execution[] = [],
): Untried[] {
  if (header.command === 'replay') return [];
  const all = [...executions, ...(header.tests ?? []).map(({ healthy }) => healthy)];
  // The calls to such a store are read and faulted, and a person has said how to see its state.
  const isObserved = (part: string): boolean =>
    header.basis === 'observations' && part.startsWith(UNREAD_DATA);
  return [
    ...[...all.flatMap(({ untried = [] }) => untried), ...rareCalls(missing)].filter(
      (one) => !isRecovery(one, executions),
    ),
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

function rareCalls(missing: Execution[]): Untried[] {
  const faults = missing.flatMap(({ plan }) => plan);
  const ofWorkers = faults.filter(({ path }) =>
    path.some(({ operation }) => isDeliveryOperation(operation)),
  );
  return coldCalls(faults.map(callOf), new Set(ofWorkers.map(callOf).map(kindKeyOf)));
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
