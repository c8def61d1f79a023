import { HecklerError } from '../../../wire/errors';
import { interpret } from '../../analysis/interpret/interpret';
import type { Established } from '../../analysis/interpret/reference';
import { agreesWith } from '../../analysis/screening/stand-ins';
import type { Recording } from '../../model/recording';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import { recordHealthy } from '../healthy/healthy-run';

/** The first run on a stack fills its caches, and the second may differ by chance. */
const MOST_TRIES = 3;

/**
 * A further stack's executions are compared with the first stack's healthy runs. So each test must have
 * ended the same way on it, which it may not if the app seeds its data at random.
 */
export async function warmUp(
  worker: Worker,
  learned: Established[],
  context: Context,
): Promise<void> {
  for (const [index, { reference, healthy }] of learned.entries()) {
    const isAsHealthy = (recording: Recording): boolean =>
      agreesWith(interpret([], recording, reference, worker.redactor).execution, healthy.execution);
    const record = (): Promise<Recording> => worker.record([], reference);
    let recording = await (index === 0
      ? recordHealthy(worker, context, reference, false)
      : record());
    for (let tries = 1; !isAsHealthy(recording); tries++) {
      if (tries === MOST_TRIES) throw endsOtherwise(reference.test?.name);
      recording = await record();
    }
  }
}

const endsOtherwise = (test?: string): HecklerError =>
  new HecklerError(
    'worker-differs',
    `With no fault, ${test ? `"${test}"` : 'the test'} ends otherwise on a second stack than on the first.`,
    'Pass --workers 1.',
  );
