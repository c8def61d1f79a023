// Reads stored runs, and judges them against today's decisions.
import { statSync } from 'node:fs';
import { HecklerError } from '../../wire/errors';
import { detailOf } from '../analysis/judge/detail';
import { judge } from '../analysis/judge/judge';
import { isConclusive } from '../analysis/search/plan';
import { behaviourOf } from '../analysis/search/reduction';
import { sharedFolder } from '../config/folders';
import type { Execution } from '../model/execution';
import { canonical } from '../model/fingerprint';
import type { JudgedRun } from '../model/result/run';
import { readDecisions } from '../store/decisions';
import { filesIn } from '../store/files';
import { runFolders, StoredRun, storedRuns } from '../store/runs';
import { readWaivers } from '../store/waivers';

export function lastRun(root: string): StoredRun {
  const run = storedRuns(root).next().value;
  if (run) return run;
  throw new HecklerError(
    'no-run',
    'There is no run in this folder yet.',
    'Start with `heckler run -- TEST COMMAND`.',
  );
}

/** The last run, or the last search while the replays since have only shown the same again. */
export function standingRun(root: string): StoredRun {
  const [search, ...replays] = currentRuns(root).reverse() as [StoredRun, ...StoredRun[]];
  const repeats = ({ header, executions }: StoredRun): boolean =>
    header.source === search.header.source &&
    !header.error &&
    [...executions.values()].every((execution) => {
      const earlier = search.executions.get(execution.id);
      return earlier !== undefined && essenceOf(earlier) === essenceOf(execution);
    });
  return search.header.command === 'run' && replays.every(repeats)
    ? search
    : (replays.at(-1) ?? search);
}

const essenceOf = (execution: Execution): string =>
  canonical([isConclusive(execution), behaviourOf(execution), execution.controls]);

export const openRun = (root: string): JudgedRun => judgeRun(root, standingRun(root));

/** The very last run, even if it only repeated part of the search before it. */
export const openLastRun = (root: string): JudgedRun => judgeRun(root, lastRun(root));

export function judgeRun(root: string, run: StoredRun): JudgedRun {
  const { executions, healthy } = run;
  const header = { ...run.header, state: run.state };
  return {
    result: judge({
      root,
      header,
      executions,
      decisions: readDecisions(root),
      waivers: readWaivers(root),
    }),
    detail(id) {
      const execution = executions.get(id);
      if (execution) return detailOf(execution, run.evidence(id), healthy, header.observations);
      throw new HecklerError(
        'unknown-execution',
        `The run has no execution "${id}".`,
        'See `heckler questions`.',
      );
    },
  };
}

/** The last search and the replays since, newest first: a replay does not hide what it left out. */
export function currentRuns(root: string): StoredRun[] {
  const runs = [];
  for (const run of storedRuns(root)) {
    runs.push(run);
    if (run.header.command === 'run') break;
  }
  return runs.length > 0 ? runs : [lastRun(root)];
}

/** Differs whenever what `openRun` gives may differ, and is cheap. */
export function lastChange(root: string): string {
  const [run] = runFolders(root);
  const folders = [
    sharedFolder(root, 'decisions'),
    sharedFolder(root, 'waivers'),
    ...(run ? [run] : []),
  ];
  const stamps = folders
    .flatMap((folder) => filesIn(folder, /\.(ya?ml|jsonl?)$/))
    .map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return `${file} ${stats?.size} ${stats?.mtimeMs}`;
    });
  return [run && StoredRun.open(run).state, ...stamps].join();
}
