import { HecklerError } from '../../../wire/errors';
import { requestsIn } from '../../analysis/reuse/requests';
import type { Remembered, RequestKind } from '../../model/remembered';
import type { Worker } from '../execution/worker';

/** Runs the whole test command once, with no fault. Undefined unless it passes with nothing amiss. */
export async function requestsOfWholeSuite(
  worker: Worker,
  { lessons, templates }: Pick<Remembered, 'lessons' | 'templates'>,
): Promise<RequestKind[] | undefined> {
  try {
    const { test, troubles, observationFailures, crashes, records } = await worker.record(
      [],
      lessons,
    );
    const problems = troubles.length + observationFailures.length + crashes.length;
    if (test?.code !== 0 || problems > 0) return undefined;
    // The templates have been stored, and so have gaps where the secrets were.
    const calls = records.map((it) => ({ ...it, operation: worker.redactor.name(it.operation) }));
    return requestsIn(calls, templates);
  } catch (error) {
    // Its tests may each be within a limit that all of them together are not.
    if (error instanceof HecklerError && error.code === 'too-many-calls') return undefined;
    throw error;
  }
}
