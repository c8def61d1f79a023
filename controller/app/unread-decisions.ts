import { listOf } from '../analysis/wording/quantities';
import { strayFiles } from '../config/shared-files';
import type { Decision } from '../model/decision';
import { formatOfDecision } from '../store/decisions';
import type { RunView } from './run-view';

/** Names whatever looks like a decision, and yet has no say in this run's verdicts. */
export function unreadNotices(root: string, { format }: RunView, decisions: Decision[]): string[] {
  const stray = strayFiles(root);
  return [
    stray.length > 0 &&
      `Not read: ${listOf(stray)}. A decision lies under heckler/decisions/, and its name ends in .yaml.`,
    decisions.some((decision) => formatOfDecision(decision) !== format) &&
      `This run is in format ${format}, so the decisions of another format say nothing about it. Run again.`,
  ].filter((sentence) => sentence !== false);
}
