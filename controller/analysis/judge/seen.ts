// How much a run saw: how many calls it faulted, and what it could not read.
import type { BlindSpot, Sighting } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import type { Fault, Plan } from '../../model/plan';
import type { SeenResult } from '../../model/result/run';
import { shapeKey } from '../identity/name';
import { callOf, hasFired } from '../search/plan';
import { listOfSome, plural } from '../wording/quantities';
import { briefCallPhrase } from '../wording/sentences';

const MOST_NAMED = 4;

export interface Sights {
  healthy: Execution;
  /** The faults that were tried, or for a list of plans, that would be. */
  faults: Fault[];
  /** Plans that others stand for. */
  pruned: Plan[];
  blindSpots: BlindSpot[];
  sightings: Sighting[];
  /** Services and stores that Heckler cannot see into. */
  unread: string[];
}

export const firedIn = (executions: Execution[]): Fault[] =>
  executions.flatMap((execution) => execution.plan.filter((fault) => hasFired(fault, execution)));

export function seenOf(sights: Sights, verb = 'faulted'): SeenResult {
  const calls = distinctCalls(sights.healthy);
  const among = (faults: Fault[]): Call[] => {
    const ids = new Set(faults.map((fault) => callOf(fault).id));
    return calls.filter(({ id }) => ids.has(id));
  };
  const faulted = among(sights.faults).length;
  const stoodFor = among([...sights.faults, ...sights.pruned.flat()]).length - faulted;
  const unread = [
    ...sights.blindSpots
      .filter(({ reason }) => reason !== 'blocked')
      .map(({ from, to, reason }) => `${from} → ${to} (${reason})`),
    ...sights.unread,
  ];
  const untied = sights.sightings
    .filter(({ reason }) => reason === 'background' || reason === 'ambiguous')
    .map(({ from, to }) => `${from} → ${to}`);
  const [notRead, notTied] = [[...new Set(unread)], [...new Set(untied)]];

  const sentence = [
    `${faulted} of ${plural(calls.length, 'call')} ${verb}${stoodFor > 0 ? `, and ${stoodFor} pruned` : ''}`,
    notRead.length > 0 && `not read: ${someOf(notRead)}`,
    notTied.length > 0 && `not tied to the test: some calls of ${someOf(notTied)}`,
  ].filter((part) => part !== false);
  return { calls: calls.length, faulted, notRead, notTied, sentence: sentence.join('; ') };
}

/** The calls between services. A poll counts only where it makes a call that no first read does. */
function distinctCalls({ calls }: Execution): Call[] {
  const inner = uniqueBy(
    calls.filter(({ parent }) => parent !== null),
    ({ id }) => id,
  );
  const first = inner.filter(({ poll }) => !poll);
  const shapes = new Set(first.map(shapeKey));
  const later = inner.filter((call) => !shapes.has(shapeKey(call)));
  return [...first, ...uniqueBy(later, shapeKey)];
}

/** A fault on a call that fails anyway shows nothing of how its failure is handled. */
export function failingWhenHealthy({ calls }: Execution): string[] {
  const failing = calls.filter(
    ({ parent, protocol, succeeded, ending, poll }) =>
      parent !== null &&
      !succeeded &&
      !poll &&
      ending !== 'unfinished' &&
      !traitsOf(protocol).unread,
  );
  const named = uniqueBy(failing, shapeKey).map(
    (call) => `${briefCallPhrase(call)} (${call.result})`,
  );
  if (named.length === 0) return [];
  return [
    `These calls fail even with no fault, so the test never shows what follows their success: ${someOf(named)}.`,
  ];
}

const someOf = (names: string[]): string => listOfSome(names, MOST_NAMED);
