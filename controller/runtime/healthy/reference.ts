// Runs the test healthy until it is known what every faulted execution is compared with.
import { learn } from '../../analysis/interpret/learn';
import { idleNoise, strayNoise, unevenCalls } from '../../analysis/interpret/noise';
import type { Established } from '../../analysis/interpret/reference';
import { toMs } from '../../config/duration';
import type { Lessons, Recording } from '../../model/recording';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import { noCalls, reachedStack, recordHealthy } from './healthy-run';

/** Resolves to whether to block the hosts, where there is somebody to ask. */
export type OfferToBlock = (hosts: string[]) => Promise<boolean>;

export async function establishReference(
  worker: Worker,
  context: Context,
  offerToBlock?: OfferToBlock,
): Promise<Established> {
  const { config, progress } = context;
  const notices: string[] = [];
  let lessons: Lessons = { assumeMarked: false, noise: [], blockOutside: config.blockOutside };
  let runs = 0;
  const runHealthy = async (): Promise<Recording> => {
    const recording = await recordHealthy(worker, context, lessons, runs++ > 0);
    progress(`Healthy run ${runs}: passed.`);
    return recording;
  };

  const idleMs = toMs(config.idle);
  const idle = idleMs > 0 ? (await worker.watchIdle(idleMs, lessons)).sightings : [];
  lessons.noise = idleNoise(idle);

  let first = await runHealthy();
  const outside = outsideHosts(first);
  if (outside.length > 0 && !lessons.blockOutside) {
    const warning = `The app calls hosts outside the stack, and will again in every execution: ${outside.join(', ')}.`;
    progress(`Warning: ${warning} Use --block-outside to refuse those calls.`);
    lessons.blockOutside = (await offerToBlock?.(outside)) ?? false;
    if (lessons.blockOutside) first = await runHealthy();
    else notices.push(`${warning} Use --block-outside to refuse those calls.`);
  }
  if (first.records.length === 0) {
    if (!reachedStack(first)) throw noCalls(worker, first);
    notices.push(
      'The test marks no request, so all its requests count as marked, set-up and checks included.',
    );
    lessons = { ...lessons, assumeMarked: true };
    first = await runHealthy();
  }
  let second = await runHealthy();
  // The first run may only have been filling a cache.
  if (unevenCalls(first, second).length > 0) [first, second] = [second, await runHealthy()];

  const strays = strayNoise(first, second);
  if (strays.length > 0) {
    notices.push(
      'Some calls came and went between healthy runs, so they are listed as noise. If the test causes them, raise --settle or name them in `include`.',
    );
    // Calls that come and go between two healthy runs would shift identities, so start over.
    lessons = { ...lessons, noise: [...lessons.noise, ...strays] };
    first = await runHealthy();
    second = await runHealthy();
  }
  const hasCalls = second.records.some(({ parentKey }) => parentKey !== null);
  if (!hasCalls && config.customer.length === 0) throw noCalls(worker, second);
  return learn([first, second], lessons, worker.redactor, config, notices);
}

function outsideHosts({ records, sightings, blindSpots }: Recording): string[] {
  return [
    ...new Set(
      [...records, ...sightings, ...blindSpots]
        .filter(({ outside }) => outside)
        .map(({ to }) => to),
    ),
  ];
}
