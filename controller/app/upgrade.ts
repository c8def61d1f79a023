import { configFileOf } from '../config/load';
import { shellRedactor } from '../config/secrets';
import type { Decision } from '../model/decision';
import type { Invocation } from '../model/invocation';
import { readDecisions, upgradeDecision } from '../store/decisions';
import { flagsToStore } from '../store/invocation';
import { finishUpgrade, removeFormatKey, renumber } from '../store/upgrade';

export interface UpgradedDecision extends Pick<Decision, 'id' | 'answer' | 'reason' | 'by'> {
  /** Only a sketch of its outcome is known. */
  sketched: boolean;
}

export interface Upgrade {
  /** False where the project was in the newest format already. */
  upgraded: boolean;
  decisions: UpgradedDecision[];
}

/**
 * Writes each file as it is read today. Projects may mix formats, so this can stop after any file.
 * The flags that are given replace those recorded with the decisions of format 1.
 */
export function upgrade(root: string, given: Invocation): Upgrade {
  const wasInterrupted = finishUpgrade(root);
  const all = readDecisions(root);
  const flags = flagsToStore(given.flags, shellRedactor());
  const decisions = all.filter((decision) => upgradeDecision(decision, flags));
  const configFiles = [given, ...all.map(({ run }) => run)].flatMap(
    (invocation) => configFileOf(root, invocation) ?? [],
  );
  const changed = [
    renumber(root, 'notes'),
    renumber(root, 'waivers'),
    ...[...new Set(configFiles)].map((file) => removeFormatKey(root, file)),
  ];
  return {
    upgraded: wasInterrupted || decisions.length > 0 || changed.includes(true),
    decisions: decisions.map(({ id, answer, reason, by, subject }) => ({
      ...{ id, answer, reason, by },
      sketched: subject.type === 'sketch',
    })),
  };
}
