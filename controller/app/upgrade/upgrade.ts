import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import { outcomeId } from '../../analysis/outcome/outcome-id';
import { type Conversion, convert, type Lapse } from '../../analysis/upgrade/convert';
import { planPhrase } from '../../analysis/wording/sentences';
import { privateFolder } from '../../config/folders';
import { configFileOf } from '../../config/load';
import type { Decision } from '../../model/decision';
import { NEWEST_FORMAT } from '../../model/format';
import type { Invocation } from '../../model/invocation';
import type { Plan } from '../../model/plan';
import type { CommandScope } from '../../runtime/context';
import { formatOfDecision, readDecisions } from '../../store/decisions';
import { readFailures, type StoredFailure } from '../../store/failures';
import { ensurePrivateFolder, readText } from '../../store/files';
import type { StoredRun } from '../../store/runs';
import {
  commitUpgrade,
  type FileChanges,
  finishUpgrade,
  isInProject,
} from '../../store/upgrade-journal';
import {
  configChanges,
  decisionChanges,
  failureChanges,
  setAsideFile,
  versionChanges,
} from '../../store/upgraded-files';
import { groupByTest } from '../run/replay-groups';
import { type Trial, tryInBothFormats } from './trial';

export interface UpgradedDecision extends Pick<Decision, 'id' | 'answer' | 'reason' | 'by'> {
  /** The ids of the decisions that it became. */
  became: string[];
  /** Its forbidden outcome no longer occurs, so it forbids whatever resembles that. */
  sketched: boolean;
  lapsed: { case: string; lapse: Lapse }[];
  /** Where its old file is kept, if some of it was not carried over. */
  keptIn?: string;
}

export interface Upgrade {
  /** False where the project was in the newest format already. */
  upgraded: boolean;
  decisions: UpgradedDecision[];
}

/** Converts a project to the newest format. Until its last moment, it changes nothing. */
export async function upgrade(scope: CommandScope, given: Invocation): Promise<Upgrade> {
  const { root } = scope;
  const wasInterrupted = finishUpgrade(root);
  const old = [
    ...readDecisions(root).filter((decision) => formatOfDecision(decision) !== NEWEST_FORMAT),
    ...readFailures(root).filter(({ formatVersion }) => formatVersion !== NEWEST_FORMAT),
  ];
  const groups = old.length > 0 ? groupByTest(root, old, given) : [];
  const changes = { ...versionChanges(root, 'notes'), ...versionChanges(root, 'waivers') };
  for (const invocation of [given, ...groups.map((group) => group.invocation)]) {
    const file = configFileOf(root, invocation);
    if (file && isInProject(root, file)) Object.assign(changes, configChanges(file));
  }

  const scratch = privateFolder(root, 'upgrade');
  // An upgrade that was killed has left its runs there.
  rmSync(scratch, { recursive: true, force: true });
  const decisions: UpgradedDecision[] = [];
  const runs: StoredRun[] = [];
  try {
    for (const { invocation, items } of groups) {
      ensurePrivateFolder(root);
      const trial = await tryInBothFormats(scope, invocation, items.flatMap(plansOf), scratch);
      runs.push(trial.run);
      for (const item of items) {
        if (!('answer' in item)) Object.assign(changes, upgradeFailure(root, item, trial));
        else decisions.push(upgradeDecision(root, item, trial, changes));
      }
    }
    const upgraded = Object.keys(changes).length > 0;
    scope.signal.throwIfAborted();
    if (upgraded) commitUpgrade(root, changes);
    // What did not hold can then be answered at once.
    for (const run of runs) run.moveTo(root);
    return { upgraded: upgraded || wasInterrupted, decisions };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const plansOf = (item: Decision | StoredFailure): Plan[] =>
  'answer' in item
    ? item.cases.flatMap(({ plan, retired }) => (retired ? [] : [plan]))
    : [item.plan];

function upgradeFailure(root: string, old: StoredFailure, trial: Trial): FileChanges {
  const { plan, after } = trial.replayOf(old.plan);
  const outcome = after ? outcomeId(after.outcome) : old.outcome;
  return failureChanges(root, old, { ...old, plan, outcome });
}

/** Adds what it takes to `changes`. */
function upgradeDecision(
  root: string,
  old: Decision,
  trial: Trial,
  changes: FileChanges,
): UpgradedDecision {
  const run = trial.run.header.invocation;
  const { decisions, lapsed }: Conversion = convert({ ...old, run }, trial.healthy, trial.replayOf);
  Object.assign(changes, decisionChanges(old, decisions));
  const keptIn = lapsed.length > 0 || decisions.length === 0 ? setAsideFile(root, old) : undefined;
  if (keptIn) changes[keptIn] = readText(old.file);

  const { id, answer, reason, by } = old;
  return {
    ...{ id, answer, reason, by },
    became: decisions.map((decision) => decision.id),
    sketched: decisions.some(({ subject }) => subject.type === 'sketch'),
    lapsed: lapsed.map(({ plan, lapse }) => ({ case: planPhrase(plan), lapse })),
    keptIn: keptIn && relative(root, keptIn),
  };
}
