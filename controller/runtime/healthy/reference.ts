// Runs the test healthy until it is known what every faulted execution is compared with.
// A step that teaches something runs the test again, and returns the runs that count from then on.
import { learn, wantsAnotherRun } from '../../analysis/interpret/learn';
import { idleNoise, strayNoise, unevenCalls } from '../../analysis/interpret/noise';
import type { Established } from '../../analysis/interpret/reference';
import { toMs } from '../../config/duration';
import type { Recording } from '../../model/recording';
import type { Context, OfferToBlock } from '../context';
import { Worker } from '../execution/worker';
import { noCalls, reachedStack } from './healthy-run';
import { HealthySeries } from './healthy-series';
import { warnOfOutsideHosts } from './outside-hosts';

type Pair = [Recording, Recording];

export async function establishReference(
  worker: Worker,
  context: Context,
  offerToBlock?: OfferToBlock,
): Promise<Established> {
  const series = new HealthySeries(worker, context);
  await learnIdleNoise(series);

  let first = await series.runAgain();
  first = await warnOfOutsideHosts(series, first, offerToBlock);
  first = await learnWhetherTestMarks(series, first);

  let pair = await completePair(series, first);
  pair = await learnStrayNoise(series, pair);

  refuseWithoutCalls(series, pair);
  const runs = await learnShapes(series, pair);
  series.notices.push(...worker.stores.notices(pair[1]));
  return learn(runs, series.lessons, worker.redactor, context.config, series.notices);
}

/** Two runs show what varies. Its shape may take a few more. */
async function learnShapes(series: HealthySeries, pair: Pair): Promise<Recording[]> {
  const runs = [...pair];
  while (wantsAnotherRun(runs, series.context.config)) runs.push(await series.runAgain());
  return runs;
}

async function learnIdleNoise(series: HealthySeries): Promise<void> {
  const idleMs = toMs(series.context.config.idle);
  const idle = idleMs > 0 ? await series.worker.watchIdle(idleMs, series.lessons) : undefined;
  series.teach({ noise: idleNoise(idle?.sightings ?? []) });
}

async function learnWhetherTestMarks(series: HealthySeries, latest: Recording): Promise<Recording> {
  if (latest.records.length > 0) return latest;
  if (!reachedStack(latest)) throw noCalls(series.worker, latest);
  series.notices.push(
    'The test marks no request, so all its requests count as marked, set-up and checks included.',
  );
  series.teach({ assumeMarked: true });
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

function refuseWithoutCalls({ worker, context }: HealthySeries, [, latest]: Pair): void {
  const hasCalls = latest.records.some(({ parentKey }) => parentKey !== null);
  if (!hasCalls && context.config.customer.length === 0) throw noCalls(worker, latest);
}
