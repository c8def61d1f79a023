// What one long watch shows of work that starts well after the test: timers, and slow pollers that
// look just like them.
import { groupBy } from '../../model/group';
import type { HeardCall, Trail } from '../../model/late-work';
import { WATCH_MS } from './awaited';
import { kindKeyOf } from './kinds';

/** A timer keeps its distance to the test within this, even on a loaded machine. */
export const JITTER_MS = 1500;

/** In a watch this long, any poller that an idle watch could show comes twice. */
export const LONG_WATCH_MS = 3 * WATCH_MS;

export interface DistantCall extends HeardCall {
  /** From the end of the test. */
  distanceMs: number;
}

/** A queued job is left out, because its queue says when it is due. */
export function callsAfter(
  { lateCalls, testEndedAt = Infinity }: Trail,
  ms: number,
): DistantCall[] {
  return lateCalls
    .map((call) => ({ ...call, distanceMs: call.heardAt - testEndedAt }))
    .filter(({ attribution, distanceMs }) => attribution !== 'message' && distanceMs > ms);
}

/** Those that an ordinary watch would have missed. */
export const distantCalls = (trail: Trail): DistantCall[] => callsAfter(trail, WATCH_MS);

/** The longest pause between two distant calls of one kind. 0 if none came again. */
export function longestPeriod(trail: Trail): number {
  const distant = new Set(distantCalls(trail).map(kindKeyOf));
  const gaps = [...groupBy(trail.lateCalls, kindKeyOf)]
    .filter(([kind]) => distant.has(kind))
    .flatMap(([, calls]) =>
      calls.slice(1).map(({ heardAt }, index) => heardAt - (calls[index]?.heardAt ?? heardAt)),
    );
  return Math.max(0, ...gaps.filter((gap) => gap > JITTER_MS));
}

/** The distant calls that came at an even pace, three times or more, until a watch of `watchMs` ended. */
export function steadyPolls(trail: Trail, watchMs: number): DistantCall[] {
  return [...groupBy(distantCalls(trail), kindKeyOf).values()].flatMap((calls) => {
    const times = calls.map(({ distanceMs }) => distanceMs);
    const gaps = times.slice(1).map((ms, index) => ms - (times[index] ?? ms));
    const [periodMs, lastMs] = [Math.max(...gaps), Math.max(...times)];
    const isEven = gaps.length >= 2 && periodMs - Math.min(...gaps) < periodMs / 10;
    const isOwn = calls.some(({ attribution }) => attribution === 'value');
    return isEven && !isOwn && lastMs + periodMs > watchMs ? calls : [];
  });
}

/** The calls that kept to a clock of their own: they carry nothing of the test's, and did not move with it. */
export function unrelated(calls: DistantCall[], again: Trail): DistantCall[] {
  const repeats = groupBy(callsAfter(again, 0), kindKeyOf);
  const followsTest = (call: DistantCall): boolean =>
    (repeats.get(kindKeyOf(call)) ?? []).some(
      ({ distanceMs, attribution }) =>
        attribution === 'value' || Math.abs(distanceMs - call.distanceMs) < JITTER_MS,
    );
  const own = new Set(calls.filter(followsTest).map(kindKeyOf));
  return calls.filter((call) => !own.has(kindKeyOf(call)));
}
