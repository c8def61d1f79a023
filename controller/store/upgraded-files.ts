// The changes that an upgrade makes to each kind of file.
import { dirname, join, relative } from 'node:path';
import { sharedFolder } from '../config/folders';
import { CONFIG_READING } from '../config/load';
import { SET_ASIDE } from '../config/shared-files';
import { readYaml } from '../config/yaml';
import type { Decision, NewDecision } from '../model/decision';
import { isRecord } from '../model/fingerprint';
import { NEWEST_FORMAT } from '../model/format';
import { decisionFileName, decisionText } from './decisions';
import { type Failure, failureFile, failureText, type StoredFailure } from './failures';
import { readText } from './files';
import { editedText, openShared } from './shared-file';
import type { FileChanges } from './upgrade-journal';

/** The heading, and the faults above each case. */
const OWN_COMMENT = /^# To change your mind, edit|^ {2}# .* → .* \[[^\]]+\]$/;

/** Where a decision is kept as it was, if any of it is lost. Nothing reads it there. */
export function setAsideFile(root: string, { file }: Decision): string {
  return sharedFolder(root, SET_ASIDE, relative(sharedFolder(root, 'decisions'), file));
}

/** The first of the new decisions takes the old one's file, and its comments. */
export function decisionChanges(old: Decision, [first, ...further]: NewDecision[]): FileChanges {
  const comments = readText(old.file)
    .split(/\r?\n/)
    .filter((line) => /^\s*#/.test(line) && !OWN_COMMENT.test(line))
    .map((line) => `${line.trim()}\n`);
  const changes: FileChanges = {
    [old.file]: first ? decisionText(first) + comments.join('') : null,
  };
  for (const decision of further)
    changes[join(dirname(old.file), decisionFileName(decision))] = decisionText(decision);
  return changes;
}

export const failureChanges = (
  root: string,
  old: StoredFailure,
  failure: Failure,
): FileChanges => ({
  [old.file]: null,
  [failureFile(root, failure)]: failureText(NEWEST_FORMAT, failure),
});

/** Notes and waivers mean the same in both formats. */
export function versionChanges(root: string, kind: 'notes' | 'waivers'): FileChanges {
  const renumbered = (file: string): string =>
    editedText(file, (document) => document.set('formatVersion', NEWEST_FORMAT));
  const old = openShared(root, kind).filter(({ format }) => format !== NEWEST_FORMAT);
  return Object.fromEntries(old.map(({ file }) => [file, renumbered(file)]));
}

/** Takes `format: 1` out of a config file, and where it can, leaves every other byte. */
export function configChanges(file: string): FileChanges {
  const { data, document } = readYaml(file, 'bad-config', CONFIG_READING);
  if (!isRecord(data) || data.format !== 1) return {};
  const text = readText(file);
  const without = text.replace(/^format *: *1\b.*(\r?\n|$)/m, '');
  if (without !== text) return { [file]: without };
  const edited = document.clone();
  edited.delete('format');
  return { [file]: edited.toString() };
}
