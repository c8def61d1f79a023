// What an upgrade changes, apart from decisions.
import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { CONFIG_READING } from '../config/load';
import { upgradeJournal } from '../config/shared-files';
import { readYaml } from '../config/yaml';
import { isRecord } from '../model/fingerprint';
import { damaged, NEWEST_FORMAT, readStored, readText, removeForGood, writeWhole } from './files';
import { editShared, openShared } from './shared-file';

const isInProject = (root: string, file: string): boolean =>
  !relative(root, file).startsWith('..') && !isAbsolute(relative(root, file));

/** Notes and waivers mean the same in every format. Returns whether any was old. */
export function renumber(root: string, kind: 'notes' | 'waivers'): boolean {
  const old = openShared(root, kind).filter(({ format }) => format < NEWEST_FORMAT);
  for (const { file } of old)
    editShared(file, (document) => document.set('formatVersion', NEWEST_FORMAT));
  return old.length > 0;
}

/** Takes `format` out of a config file, and where it can, leaves every other byte. */
export function removeFormatKey(root: string, file: string): boolean {
  if (!isInProject(root, file) || !existsSync(file)) return false;
  const { data, document } = readYaml(file, 'bad-config', CONFIG_READING);
  if (!isRecord(data) || !('format' in data)) return false;
  const text = readText(file);
  const without = text.replace(/^format *: *\d\b.*(\r?\n|$)/m, '');
  const edited = document.clone();
  edited.delete('format');
  writeWhole(file, without === text ? edited.toString() : without, { flush: true });
  return true;
}

/**
 * An upgrade to format 2 wrote the new text of each file, or null for one that goes, to a journal
 * first. This completes one that was interrupted, and returns whether there was one.
 */
export function finishUpgrade(root: string): boolean {
  const journal = upgradeJournal(root);
  if (!existsSync(journal)) return false;
  const { changes } = readStored<{ changes: Record<string, string | null> }>(journal, ['changes']);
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
