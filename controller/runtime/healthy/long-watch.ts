// Watches the stack after one healthy run for as long as the watch limit, once for the whole suite.
// Later runs are watched only for as long as this one showed to be needed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallShape } from '../../../wire/call';
import { WATCH_MS, withMargin } from '../../analysis/late-work/awaited';
import { kindKeyOf } from '../../analysis/late-work/kinds';
import { watchNeeded } from '../../analysis/late-work/lessons';
import {
  callsAfter,
  type DistantCall,
  distantCalls,
  JITTER_MS,
  LONG_WATCH_MS,
  longestPeriod,
  steadyPolls,
  unrelated,
} from '../../analysis/late-work/timers';
import { formatMs } from '../../analysis/wording/quantities';
import { unsteadyWrite } from '../../analysis/wording/untried';
import { toMs } from '../../config/duration';
import { watchLimitOf } from '../../config/watch-limit';
import type { Recording } from '../../model/recording';
import type { HealthySeries } from './healthy-series';
import { addPollers, lessonsOf, teach, watchForPollers } from './late-lessons';

/** `run` runs the test, or the whole suite, with the lessons so far. Returns the run that counts. */
export async function watchLong(
  series: HealthySeries,
  run: () => Promise<Recording>,
): Promise<Recording> {
  const { config, emit } = series.context;
  const limitMs = watchLimitOf(config);
  if (limitMs > WATCH_MS) {
    const text = `Watching once, for ${formatMs(limitMs)} after the test, for work on timers (--watch-limit).`;
    emit({ type: 'step', text });
  }
  teach(series, { watchMs: WATCH_MS, timersMs: limitMs });
  const first = await run();
  teach(series, { timersMs: 0 });
  const latest = await tellTimersFromPollers(series, first, run);

  const { trail, test } = latest;
  const { timersMs, slowIdle } = lessonsOf(series);
  const neededMs = trail && test?.code === 0 && !timersMs ? watchNeeded(trail) : WATCH_MS;
  teach(series, { watchMs: neededMs, surveyedMs: neededMs });
  if (limitMs >= LONG_WATCH_MS) teach(series, { slowIdle: slowIdle ?? [] });
  if (series.lessons.test) allowForEarlierTests(series, latest);
  return latest;
}

async function tellTimersFromPollers(
  series: HealthySeries,
  first: Recording,
  run: () => Promise<Recording>,
): Promise<Recording> {
  if (!first.trail || distantCalls(first.trail).length === 0) return first;
  const { config, signal } = series.context;
  const mayWatch = toMs(config.idle) > 0;
  const steady = mayWatch ? steadyPolls(first.trail, watchLimitOf(config)) : [];
  if (steady.length > 0) addPollers(series, steady);
  const trail = { ...first.trail, lateCalls: without(first.trail.lateCalls, steady) };
  // Only its trail is wanted of a whole suite's run, since each test is about to be run alone.
  if (series.lessons.test && distantCalls(trail).length === 0) return { ...first, trail };

  const periodMs = mayWatch ? longestPeriod(trail) : 0;
  const pollers = periodMs > 0 ? await watchForPollers(series, periodMs + JITTER_MS) : [];
  const suspects = without(distantCalls(trail), pollers);
  const awaitTimers = (calls: DistantCall[]): void =>
    teach(series, { timersMs: reachOf(series, calls) });
  awaitTimers(suspects);
  if (suspects.length === 0) return run();

  // Docker's health checks come every 30 s. With no pause, they would keep their distance too.
  await sleep(2 * JITTER_MS, undefined, { signal });
  const again = await run();
  const strays = again.trail ? unrelated(suspects, again.trail) : [];
  if (strays.length === 0) return again;
  addPollers(series, strays);
  // A timer with jitter looks just like a slow poller, so a write is not dropped in silence.
  const writes = [...first.records, ...first.trail.leads].filter(({ write }) => write);
  const kinds = new Set(writes.map(kindKeyOf));
  series.untried.add(...strays.filter((call) => kinds.has(kindKeyOf(call))).map(unsteadyWrite));
  awaitTimers(without(suspects, strays));
  return run();
}

/** Any test of a suite may have set the timer, so it may run for longer than the suite's end shows. */
function allowForEarlierTests(series: HealthySeries, { trail, test }: Recording): void {
  if (!trail || !test) return;
  const timers = without(callsAfter(trail, JITTER_MS), lessonsOf(series).slowIdle ?? []);
  teach(series, { timersMs: reachOf(series, timers, Math.min(test.durationMs, WATCH_MS)) });
}

function reachOf({ context }: HealthySeries, calls: DistantCall[], moreMs = 0): number {
  const needed = calls.map(({ distanceMs }) => withMargin(distanceMs + moreMs));
  return Math.min(watchLimitOf(context.config) + JITTER_MS, Math.max(0, ...needed));
}

function without<Call extends CallShape>(calls: Call[], others: CallShape[]): Call[] {
  const kinds = new Set(others.map(kindKeyOf));
  return calls.filter((call) => !kinds.has(kindKeyOf(call)));
}
