// Finds the YAML files under heckler/.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { sharedFolder } from './folders';

export const SHARED_KINDS = ['decisions', 'notes', 'waivers', 'records', 'blind-spots'] as const;

export type SharedKind = (typeof SHARED_KINDS)[number];

/** Where an earlier release's upgrade kept the decisions that it could not carry over. */
export const SET_ASIDE = 'not-upgraded';

/** Left by an upgrade to format 2 that was interrupted while it wrote its files. */
export const upgradeJournal = (root: string): string => sharedFolder(root, 'upgrading.json');

/** At any depth, sorted. Hidden files are editors' and file managers' own. */
export function sharedFiles(root: string, kind: SharedKind): string[] {
  const folder = sharedFolder(root, kind);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.ya?ml$/i.test(path) && !basename(path).startsWith('.'))
    .sort()
    .map((path) => join(folder, path));
}

/** Until then, some files are old and some are missing. */
export function refuseUnfinishedUpgrade(root: string): void {
  if (!existsSync(upgradeJournal(root))) return;
  throw new HecklerError(
    'unfinished-upgrade',
    'An upgrade was interrupted while it was writing heckler/. Nothing is lost.',
    'Run `heckler upgrade` to finish it.',
  );
}

/** Files that lie where decisions are looked for, and that are not read. */
export function strayFiles(root: string): string[] {
  const read = new Set(SHARED_KINDS.flatMap((kind) => sharedFiles(root, kind)));
  const folder = sharedFolder(root);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.ya?ml(\.\w+)?$/i.test(path) && !path.startsWith(SET_ASIDE))
    .filter((path) => !basename(path).startsWith('.') && !read.has(join(folder, path)))
    .sort()
    .map((path) => relative(root, join(folder, path)));
}
