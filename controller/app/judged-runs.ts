// Reads stored runs, and judges them against today's decisions.
import { statSync } from 'node:fs';
import { HecklerError } from '../../wire/errors';
import { detailOf } from '../analysis/judge/detail';
import { judge } from '../analysis/judge/judge';
import { withoutRetired } from '../analysis/judge/retired';
import { planId } from '../analysis/search/plan';
import { ownHealthy } from '../analysis/suite/healthy';
import { SHARED_KINDS, sharedFiles } from '../config/shared-files';
import type { JudgedRun } from '../model/result/run';
import { readDecisions } from '../store/decisions';
import { readFailures } from '../store/failures';
import { filesIn } from '../store/files';
import { readProjectAnswers } from '../store/project-answers';
import { runFolders, StoredRun, storedRuns } from '../store/runs';
import { readWaivers } from '../store/waivers';
import { type RunView, viewsOf } from './run-view';
import { unreadNotices } from './unread-decisions';

export function lastRun(root: string): StoredRun {
  const run = storedRuns(root).next().value;
  if (run) return run;
  throw new HecklerError(
    'no-run',
    'There is no run in this folder yet.',
    'Start with `heckler run -- TEST COMMAND`.',
  );
}

/** The latest view, unless that is a passing replay of another test than the last search's. */
export function standingRun(root: string): RunView {
  const views = currentViews(root);
  const isSearched = (source: string): boolean =>
    views.some(({ header }) => header.command === 'run' && header.source === source);
  const hidesNothing = (view: RunView): boolean =>
    view.header.command === 'run' ||
    !isSearched(view.header.source) ||
    judgeRun(root, view).result.status !== 'passed';
  return views.find(hidesNothing) as RunView;
}

/** Newest first. */
export const currentViews = (root: string): RunView[] => viewsOf(currentRuns(root));

export const openRun = (root: string): JudgedRun => judgeRun(root, standingRun(root));

export function judgeRun(root: string, run: RunView): JudgedRun {
  const { executions, healthy } = run;
  const decisions = readDecisions(root);
  const notices = [...run.header.notices, ...unreadNotices(root)];
  const header = { ...run.header, state: run.state, notices };
  const failures = readFailures(root).map(({ plan }) => planId(plan));
  return {
    result: judge({
      root,
      ...withoutRetired({ header, executions, decisions, failures }),
      waivers: readWaivers(root),
      answers: readProjectAnswers(root),
    }),
    detail(id) {
      const execution =
        executions.get(id) ?? header.tests?.find((test) => test.healthy.id === id)?.healthy;
      if (execution) {
        const usual = ownHealthy(header, execution) ?? healthy;
        return detailOf(execution, run.evidence(id), usual);
      }
      throw new HecklerError(
        'unknown-execution',
        `The run has no execution "${id}".`,
        'See `heckler questions`.',
      );
    },
  };
}

/** The last full search and the runs since, newest first: none of those hides what it left out. */
export function currentRuns(root: string): StoredRun[] {
  const runs: StoredRun[] = [];
  for (const run of storedRuns(root)) {
    runs.push(run);
    if (run.isFullSearch) break;
  }
  return runs.length > 0 ? runs : [lastRun(root)];
}

/** Differs whenever what `openRun` gives may differ, and is cheap. */
export function lastChange(root: string): string {
  const [run] = runFolders(root);
  const files = [
    ...SHARED_KINDS.flatMap((kind) => sharedFiles(root, kind)),
    ...(run ? filesIn(run, /\.jsonl?$/) : []),
  ];
  const stamps = files.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${file} ${stats?.size} ${stats?.mtimeMs}`;
  });
  return [run && StoredRun.open(run).state, ...stamps].join();
}
