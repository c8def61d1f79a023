// Runs the test healthy until it is known what every faulted execution is compared with.
// A step that teaches something runs the test again, and returns the runs that count from then on.
import type { CallRecord } from '../../../wire/call';
import { withGapsOpen } from '../../analysis/identity/patterns';
import { learn, wantsAnotherRun } from '../../analysis/interpret/learn';
import { idleNoise, strayNoise, unevenCalls } from '../../analysis/interpret/noise';
import type { Established } from '../../analysis/interpret/reference';
import { partingCalls } from '../../analysis/suite/parting-requests';
import { varyingPlaces } from '../../analysis/suite/same-reply';
import { partingRequest } from '../../analysis/wording/untried';
import { toMs } from '../../config/duration';
import type { Lessons, Recording } from '../../model/recording';
import { tapeOf } from '../../store/tape';
import type { Context } from '../context';
import { Worker } from '../execution/worker';
import { noCalls, reachedStack } from './healthy-run';
import { HealthySeries } from './healthy-series';
import { expectAsIn, learnLateWork, noteIdle, runWatched } from './late-work';
import { noteOutsideHosts } from './outside-hosts';
import { learnSharedCalls } from './shared-calls';
import { learnWarmUp } from './warm-up';

type Pair = [Recording, Recording];

export async function establishReference(
  worker: Worker,
  context: Context,
  known?: Lessons,
): Promise<Established> {
  const series = await openSeries(worker, context, known);
  const established = await finishLearning(series, await runFirst(series));
  return { ...established, healthy: series.untried.addTo(established.healthy, worker.redactor) };
}

/** The steps that need no test. A split suite takes them once. `known` spares the watches. */
export async function openSeries(
  worker: Worker,
  context: Context,
  known?: Lessons,
): Promise<HealthySeries> {
  const series = new HealthySeries(worker, context);
  series.untried.ignoreAll((call) => worker.stores.fronts.isRepeat(call));
  if (known) recallIdleNoise(series, known);
  else await learnIdleNoise(series);
  return series;
}

/** The steps that show which calls a test makes. A split suite takes them for every test. */
export async function runFirst(series: HealthySeries): Promise<Recording> {
  let first = await runWatched(series);
  noteOutsideHosts(series, first);
  first = await learnWhetherTestMarks(series, first);
  first = await learnWarmUp(series, first);
  return learnLateWork(series, first);
}

/** The rest. A split suite takes them only for the tests that it will fault. */
export async function finishLearning(
  series: HealthySeries,
  first: Recording,
): Promise<Established> {
  const { worker, context } = series;
  let pair = await completePair(series, first);
  const early = pair;
  // A first run is slow, and so may have met a poller too often to tell.
  const latest = await learnSharedCalls(series, pair[1]);
  if (latest !== pair[1]) pair = await completePair(series, latest);
  pair = await learnStrayNoise(series, pair);

  refuseWithoutCalls(series, pair);
  expectAsIn(series, pair[1]);
  // A first run that only read more or less may still have the usual outcome, and so be a sample.
  const isSample =
    pair === early && pair[0] !== first && !unevenCalls(first, pair[0]).some(({ write }) => write);
  const runs = await learnShapes(series, isSample ? [first, ...pair] : pair);
  if (runs.at(-1) !== pair[1]) expectAsIn(series, runs.at(-1) as Recording);
  series.notices.push(...worker.stores.notices(pair[1]));
  tapeOf(context.config)?.addLearning(runs, series.lessons);
  const learned = learn(runs, series.lessons, worker.redactor, context.config, series.notices);
  leaveOutParting(series, learned, runs);
  return {
    ...learned,
    varying: varyingPlaces(isSample ? runs.slice(1) : runs, learned.reference.naming),
  };
}

function leaveOutParting(series: HealthySeries, learned: Established, runs: Recording[]): void {
  const parting = partingCalls(learned.healthy.execution.calls, runs, learned.reference.naming);
  for (const call of parting) call.parting = true;
  series.untried.add(...parting.filter(({ parent }) => parent === null).map(partingRequest));
  series.untried.ignore(parting);
}

/** Two runs show what varies. Its shape may take a few more. */
async function learnShapes(series: HealthySeries, given: Recording[]): Promise<Recording[]> {
  const runs = [...given];
  while (wantsAnotherRun(runs, series.context.config)) runs.push(await series.runAgain());
  // Plans are made from the last run, and must not depend on whether a cache expired during it.
  if (hasStrayReads(runs.slice(-2) as Pair)) runs.push(await series.runAgain());
  return runs;
}

const hasStrayReads = ([before, last]: Pair): boolean =>
  last.records.length > before.records.length &&
  strayNoise(before, last).length > 0 &&
  !unevenCalls(before, last).some(({ write }) => write);

async function learnIdleNoise(series: HealthySeries): Promise<void> {
  const idleMs = toMs(series.context.config.idle);
  const idle = idleMs > 0 ? await series.worker.watchIdle(idleMs, series.lessons) : undefined;
  noteIdle(series, idle?.sightings ?? []);
  series.idleNoise = idleNoise(idle?.sightings ?? []);
  series.teach({ noise: series.idleNoise });
}

function recallIdleNoise(series: HealthySeries, known: Lessons): void {
  const { idle = [], slowIdle = [] } = known.lateWork ?? {};
  series.idleNoise = withGapsOpen(idleNoise(idle));
  series.teach({ ...known, noise: series.idleNoise });
  series.untried.ignore(slowIdle);
}

const isMarkedEntry = ({ parentKey, attribution }: CallRecord): boolean =>
  parentKey === null && attribution === 'header';

async function learnWhetherTestMarks(series: HealthySeries, latest: Recording): Promise<Recording> {
  const { assumeMarked, test } = series.lessons;
  // A test of a suite begins with what was true of the one before.
  if (assumeMarked && latest.records.some(isMarkedEntry)) {
    series.teach({ assumeMarked: false });
    return series.runAgain();
  }
  if (latest.records.length > 0 || (test && !reachedStack(latest))) return latest;
  if (!reachedStack(latest)) throw noCalls(series.worker, latest);
  series.assumeMarked();
  return series.runAgain();
}

async function completePair(series: HealthySeries, first: Recording): Promise<Pair> {
  const second = await series.runAgain();
  if (unevenCalls(first, second).length === 0) return [first, second];
  // The first run may only have been filling a cache.
  return [second, await series.runAgain()];
}

/** Calls that come and go between two healthy runs would shift identities, so it starts over. */
async function learnStrayNoise(series: HealthySeries, pair: Pair): Promise<Pair> {
  const strays = strayNoise(...pair);
  if (strays.length === 0) return pair;
  series.notices.push(
    'Some calls came and went between healthy runs, so they are listed as noise. If the test causes them, raise --settle or name them in `include`.',
  );
  series.teach({ noise: [...series.lessons.noise, ...strays] });
  return [await series.runAgain(), await series.runAgain()];
}

function refuseWithoutCalls({ worker, context, lessons }: HealthySeries, [, latest]: Pair): void {
  const hasCalls = latest.records.some(({ parentKey }) => parentKey !== null);
  if (!hasCalls && !lessons.test && context.config.customer.length === 0)
    throw noCalls(worker, latest);
}
