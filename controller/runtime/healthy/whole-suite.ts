import { HecklerError } from '../../../wire/errors';
import { requestsIn } from '../../analysis/reuse/requests';
import type { Recording } from '../../model/recording';
import type { Remembered, RequestKind } from '../../model/remembered';
import { endingOf } from '../execution/process';
import type { Worker } from '../execution/worker';

/** `problem` is a sentence, present unless the suite passed with nothing amiss. */
export interface WholeSuiteRun {
  requests?: RequestKind[];
  problem?: string;
}

/** Runs the whole test command with no fault. */
export async function runWholeSuite(
  worker: Worker,
  { lessons, templates }: Pick<Remembered, 'lessons' | 'templates'>,
): Promise<WholeSuiteRun> {
  try {
    const first = await worker.record([], lessons);
    // The last fault of a search may have left late work, which then spoils this run.
    const recording = first.troubles.length > 0 ? await worker.record([], lessons) : first;
    const problem = problemIn(recording);
    if (problem) return { problem: worker.redactor.text(problem) };
    // The templates have been stored, and so have gaps where the secrets were.
    const calls = recording.records.map((it) => ({
      ...it,
      operation: worker.redactor.name(it.operation),
    }));
    return { requests: requestsIn(calls, templates) };
  } catch (error) {
    // Its tests may each be within a limit that all of them together are not.
    if (error instanceof HecklerError && error.code === 'too-many-calls')
      return { problem: error.message };
    throw error;
  }
}

function problemIn({
  test,
  troubles,
  observationFailures,
  crashes,
}: Recording): string | undefined {
  const crashed = crashes.map(({ service, reason }) => `${service} ${reason}.`);
  const [problem] = [...troubles, ...crashed, ...observationFailures];
  if (problem !== undefined || test?.code === 0) return problem;
  return `It ${test ? endingOf(test) : 'did not start'}.`;
}
