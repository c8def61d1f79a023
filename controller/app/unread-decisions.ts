import { listOf } from '../analysis/wording/quantities';
import { strayFiles } from '../config/shared-files';

/** Names whatever looks like a decision, and yet has no say in any verdict. */
export function unreadNotices(root: string): string[] {
  const stray = strayFiles(root);
  if (stray.length === 0) return [];
  return [
    `Not read: ${listOf(stray)}. A decision lies under heckler/decisions/, and its name ends in .yaml.`,
  ];
}
