// Finds the searches that a new one may take results from: the baseline, and those that were stopped.
import { HecklerError } from '../../../../wire/errors';
import { HEALTHY } from '../../../model/plan';
import type { Remembered } from '../../../model/remembered';
import { hasBaselines, readBaseline } from '../../../store/baseline';
import { type StoredRun, storedRuns } from '../../../store/runs';

export interface Search {
  run: StoredRun;
  remembered: Remembered;
}

export type SearchIdentity = Pick<Remembered, 'key' | 'heckler'>;

export interface FoundBaseline {
  baseline?: Search;
  /** Why one that is there cannot be used: `it is damaged`. */
  flaw?: string;
  /** There are only those of other tests or options. */
  hasOthers?: boolean;
}

export function findBaseline(root: string, { key, heckler }: SearchIdentity): FoundBaseline {
  try {
    const run = readBaseline(root, key);
    if (!run) return { hasOthers: hasBaselines(root) };
    const { remembered } = run.header;
    if (remembered?.heckler !== heckler) return { flaw: 'another version of Heckler saved it' };
    if (remembered.key !== key) return { hasOthers: true };
    return run.executions.has(HEALTHY) ? { baseline: { run, remembered } } : { flaw: DAMAGED };
  } catch (error) {
    const isNewer = error instanceof HecklerError && error.code === 'newer-file';
    return { flaw: isNewer ? 'a newer version of Heckler saved it' : DAMAGED };
  }
}

const DAMAGED = 'it is damaged';

/** The stopped searches since the last one that finished, newest first. Shards may leave several. */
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

export function searchesLike({ key, heckler }: SearchIdentity, runs: StoredRun[]): Search[] {
  return runs.flatMap((run) => {
    const { remembered } = run.header;
    return remembered?.key === key && remembered.heckler === heckler ? { run, remembered } : [];
  });
}
