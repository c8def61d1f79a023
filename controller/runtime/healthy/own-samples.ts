import { interpret } from '../../analysis/interpret/interpret';
import { withOwnSamples } from '../../analysis/interpret/learn';
import type { Established, Reference } from '../../analysis/interpret/reference';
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
    const reference = withOwnSamples(given, recordings);
    if (reference) return { reference, healthy: interpret([], latest, reference, worker.redactor) };
  }
}
