// A stopped run goes on where it was, if nothing that its executions depend on has changed.
import type { Coverage } from '../../analysis/judge/coverage';
import { plural } from '../../analysis/wording/quantities';
import type { Execution } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import type { Context } from '../../runtime/context';
import { type StoredRun, storedRuns } from '../../store/runs';

/** The stopped searches since the last one that finished. Shards may leave several. */
export function stoppedRuns(root: string, narrowed = false): StoredRun[] {
  const stopped = [];
  for (const earlier of storedRuns(root)) {
    // A look at one part of the app does not end a full search.
    if (narrowed ? earlier.header.command !== 'run' : !earlier.isFullSearch) continue;
    if (earlier.state === 'finished') break;
    if (earlier.state === 'stopped') stopped.push(earlier);
  }
  return stopped;
}

export function resume(
  stored: StoredRun,
  stopped: StoredRun[],
  coverage: Coverage,
  { emit }: Context,
): void {
  const identity = ({ header }: StoredRun): string =>
    canonical([header.source, header.stack, header.surroundings, header.subject, header.bound]);
  const alike = stopped.filter((other) => identity(other) === identity(stored));
  const [earlier] = alike;
  if (!earlier) {
    const text =
      'The last run was stopped, but the app, the test, the options or the environment have changed since: starting afresh.';
    if (stopped.length > 0) emit({ type: 'step', text });
    return;
  }
  const isKnown = (execution: Execution): boolean =>
    coverage.verdictOf(execution).verdict !== 'inconclusive';
  // The latest may itself have been stopped while it was taking over from the one before.
  for (const other of alike) stored.adopt(other, isKnown);
  const notice = `Resumed the run ${earlier.header.id}, keeping ${plural(stored.executions.size - 1, 'finished execution')}.`;
  stored.update({ notices: [...stored.header.notices, notice] });
  emit({ type: 'step', text: notice });
}
