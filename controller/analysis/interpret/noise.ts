// Calls that go on whether or not the test does, and so must never be taken for part of it.
import type { CallPattern } from '../../../wire/arming';
import type { CallRecord, CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import { groupBy } from '../../model/group';
import type { Recording, Traffic } from '../../model/recording';
import { shapeKey } from '../identity/name';
import { shapeOf } from '../identity/naming';
import { patternsFor } from '../identity/patterns';
import { kindKeyOf } from '../late-work/kinds';

/** Exporters send only when there has been traffic, so an idle stack does not show them. */
const TELEMETRY: CallPattern[] = [
  '/opentelemetry\\.proto\\.collector\\..*',
  'POST /v1/(traces|metrics|logs)',
  'POST /api/(v2/spans|traces)',
  '(PUT|POST) /v0\\.\\d/traces',
  'POST /loki/api/v1/push',
  'POST /api/\\d+/envelope/?',
].map((operation) => ({ operation: `^${operation}$` }));

export const idleNoise = (seen: CallShape[]): CallPattern[] => [...TELEMETRY, ...patternsFor(seen)];

/** Coarser than a shape, because an id that has not been learned yet makes any call look new. */
const kindOf = ({ from, to, protocol, operation }: CallShape): string =>
  `${from} ${to} ${traitsOf(protocol).operations ? operation.split(' ')[0] : operation}`;

/** The calls of a kind that one healthy run made more often than the other. */
export function unevenCalls(first: Traffic, second: Traffic): CallRecord[] {
  const [before, after] = [groupBy(first.records, kindOf), groupBy(second.records, kindOf)];
  return [...first.records, ...second.records].filter(
    (call) =>
      call.parentKey !== null &&
      before.get(kindOf(call))?.length !== after.get(kindOf(call))?.length,
  );
}

/** Uneven calls that the idle watch missed: absent from one run, or also made with no request. */
export function strayNoise(first: Traffic, second: Traffic): CallPattern[] {
  const keyOf = (call: CallShape): string => shapeKey(shapeOf(call));
  const runs = [first, second].map(({ records }) => new Set(records.map(keyOf)));
  const unprompted = new Set(
    [...first.sightings, ...second.sightings]
      .filter(({ reason }) => reason === 'background')
      .map(keyOf),
  );
  return patternsFor(
    unevenCalls(first, second).filter(
      (call) =>
        (call.attribution === 'inferred' || call.attribution === 'elimination') &&
        (unprompted.has(keyOf(call)) || runs.some((keys) => !keys.has(keyOf(call)))),
    ),
  );
}

/** The risk of taking a poller's call for the request's own. */
const RISK = 0.01;
const FEWEST_RUNS = 2;
const MOST_RUNS = 6;

/** A poller's call that came amid a request, and so may be that request's own. */
export interface Meeting {
  call: CallShape;
  /** How many such calls the poller's own pace accounts for. */
  byChance: number;
  /** There were clearly more than that. */
  isBeyondChance: boolean;
}

export function meetingsIn(
  { records, sightings, durationMs }: Recording,
  pollers: CallShape[],
  known: CallShape[],
): Meeting[] {
  const [polled, settled] = [pollers, known].map((calls) => new Set(calls.map(kindKeyOf)));
  const noise = sightings.filter(({ reason }) => reason === 'noise');
  return [...groupBy(noise, kindKeyOf)].flatMap(([kind, alike]) => {
    const [{ from, to, protocol, operation }] = alike;
    const amid = sum(alike.map((sighting) => sighting.amid ?? 0));
    if (amid === 0 || !polled?.has(kind) || settled?.has(kind)) return [];
    const requests = records.filter((call) => call.to === from);
    const busyMs = sum(requests.map(({ startedAt, endedAt }) => endedAt - startedAt));
    // The sidecar at the other end counts the same calls, and never says how many came amid a request.
    const apart = sum(alike.map(({ count, amid }) => (amid === undefined ? 0 : count - amid)));
    const byChance = (apart * busyMs) / Math.max(1, durationMs - busyMs);
    const isBeyondChance = amid >= 1.25 * byChance + 1;
    return { call: { from, to, protocol, operation }, byChance, isBeyondChance };
  });
}

/**
 * Whose call it is, by further runs in which it was taken for the request's own. `either`: the
 * poller is too busy for them to tell. Undefined while another run may tell.
 */
export function ownerOf(
  { call, byChance, isBeyondChance }: Meeting,
  runs: Traffic[],
): 'request' | 'poller' | 'either' | undefined {
  const [least = 0, next] = runs
    .map(({ records }) => records.filter((other) => kindKeyOf(other) === kindKeyOf(call)).length)
    .sort((a, b) => a - b);
  if (least === 0) return 'poller';
  if (runs.length < FEWEST_RUNS) return undefined;
  const isNoChance = byChance ** (runs.length + 1) < RISK || (isBeyondChance && least > 1);
  // In two runs it came no more often than in any, so the poller added nothing to those.
  if (isNoChance && next === least) return 'request';
  return runs.length < MOST_RUNS ? undefined : 'either';
}

const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);
