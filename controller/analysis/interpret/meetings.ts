// A poller's call that comes amid a request may be that request's own. Chance tells them apart.
import type { CallShape } from '../../../wire/call';
import { sumBy, uniqueBy } from '../../model/group';
import type { Recording } from '../../model/recording';
import { kindKeyOf } from '../late-work/kinds';

/** The risk of taking a poller's call for the request's own. */
const RISK = 0.001;
const FEWEST_RUNS = 3;
const MOST_RUNS = 8;

/** How the calls of one kind fell in one run. */
interface Meeting {
  amid: number;
  /** How long the requests took. */
  busyMs: number;
  apart: number;
  idleMs: number;
}

/** The pollers' calls that came amid a request of this run, leaving out the `known` ones. */
export function suspectsIn(run: Recording, pollers: CallShape[], known: CallShape[]): CallShape[] {
  const [polled, settled] = [pollers, known].map((calls) => new Set(calls.map(kindKeyOf)));
  const amid = run.sightings.filter(({ reason, amid }) => reason === 'noise' && amid);
  return uniqueBy(amid, kindKeyOf)
    .filter((call) => polled?.has(kindKeyOf(call)) && !settled?.has(kindKeyOf(call)))
    .map(({ from, to, protocol, operation }) => ({ from, to, protocol, operation }));
}

/**
 * Whose call it is, by the run that made it a suspect and the further runs in which it was taken
 * for the request's own. `either`: the poller is too busy for them to tell. Undefined while another
 * run may tell.
 */
export function ownerOf(
  call: CallShape,
  runs: Recording[],
): 'request' | 'poller' | 'either' | undefined {
  const meetings = runs.map((run) => meetingIn(run, call));
  const [least = 0, next] = meetings
    .slice(1)
    .map(({ amid }) => amid)
    .sort((a, b) => a - b);
  if (least === 0) return 'poller';
  if (runs.length < FEWEST_RUNS) return undefined;
  // In two runs it came no more often than in any, so the poller added nothing to those.
  if (chanceOf(meetings) < RISK && next === least) return 'request';
  return runs.length < MOST_RUNS ? undefined : 'either';
}

/**
 * At most how likely the poller alone was to meet the requests that often, be it steady or bursty:
 * Markov's inequality, for each run by its own requests, which a busy machine makes longer.
 */
function chanceOf(meetings: Meeting[]): number {
  // One call more than was seen, as short runs may all have missed a slow poller.
  const pace =
    (sumBy(meetings, ({ apart }) => apart) + 1) / sumBy(meetings, ({ idleMs }) => idleMs);
  return meetings.reduce((chance, { amid, busyMs }) => (chance * pace * busyMs) / amid, 1);
}

function meetingIn({ records, sightings, armedMs }: Recording, call: CallShape): Meeting {
  const isAlike = (other: CallShape): boolean => kindKeyOf(other) === kindKeyOf(call);
  const noise = sightings.filter((sighting) => sighting.reason === 'noise' && isAlike(sighting));
  const requests = records.filter(({ to }) => to === call.from);
  const busyMs = sumBy(requests, ({ startedAt, endedAt }) => endedAt - startedAt);
  return {
    amid: records.filter(isAlike).length || sumBy(noise, ({ amid = 0 }) => amid),
    busyMs,
    // The sidecar at the other end counts the same calls, and never says how many came amid a request.
    apart: sumBy(noise, ({ count, amid }) => (amid === undefined ? 0 : count - amid)),
    idleMs: Math.max(1, armedMs - busyMs),
  };
}
