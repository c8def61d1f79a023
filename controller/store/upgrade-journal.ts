// An upgrade changes many files or none. All its changes are written to one file first; from then
// on the project is upgraded, and making the changes can be repeated until they are all made.
import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { upgradeJournal } from '../config/shared-files';
import { NEWEST_FORMAT } from '../model/format';
import { damaged, readStored, removeForGood, storedJson, writeWhole } from './files';

/** The new text of each file, or null for one that goes. */
export type FileChanges = Record<string, string | null>;

export const isInProject = (root: string, file: string): boolean =>
  !relative(root, file).startsWith('..') && !isAbsolute(relative(root, file));

export function commitUpgrade(root: string, changes: FileChanges): void {
  const entries = Object.entries(changes).map(([file, text]) => [relative(root, file), text]);
  const journal = storedJson(NEWEST_FORMAT, {
    changes: Object.fromEntries(entries) as FileChanges,
  });
  writeWhole(upgradeJournal(root), journal, { flush: true });
  finishUpgrade(root);
}

/** Returns whether there was one to finish. */
export function finishUpgrade(root: string): boolean {
  const journal = upgradeJournal(root);
  if (!existsSync(journal)) return false;
  const { changes } = readStored<{ changes: FileChanges }>(journal, ['changes']);
  const files = Object.entries(changes).map(([path, text]) => ({
    file: resolve(root, path),
    text,
  }));
  if (!files.every(({ file }) => isInProject(root, file)))
    throw damaged(journal, 'it names a file outside the project');

  for (const { file, text } of files) if (text !== null) writeWhole(file, text, { flush: true });
  for (const { file, text } of files) if (text === null) removeForGood(file);
  removeForGood(journal);
  return true;
}
