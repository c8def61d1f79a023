import { interpret } from '../../analysis/interpret/interpret';
import { learn, wantsAnotherRun, withOwnSamples } from '../../analysis/interpret/learn';
import { type Established, hasGaps, type Reference } from '../../analysis/interpret/reference';
import type { Recording } from '../../model/recording';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import { recordHealthy } from './healthy-run';

/** Runs the healthy test until this stack can be compared with itself, under another's reference. */
export async function sampleOwnStack(
  worker: Worker,
  context: Context,
  given: Reference,
): Promise<Omit<Established, 'notices'>> {
  const recordings: Recording[] = [];
  for (;;) {
    const latest = await recordHealthy(worker, context, given, recordings.length > 0);
    recordings.push(latest);
    if (hasGaps(given)) {
      if (recordings.length < 2 || wantsAnotherRun(recordings, context.config)) continue;
      return learn(recordings, given, worker.redactor, context.config, []);
    }
    const reference = withOwnSamples(given, recordings);
    if (reference) return { reference, healthy: interpret([], latest, reference, worker.redactor) };
  }
}
