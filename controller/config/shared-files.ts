// Finds the YAML files under heckler/, and the format that they put a project in.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { isRecord } from '../model/fingerprint';
import { type Format, NEWEST_FORMAT } from '../model/format';
import { sharedFolder } from './folders';
import { readYaml } from './yaml';

export const SHARED_KINDS = ['decisions', 'notes', 'waivers'] as const;

export type SharedKind = (typeof SHARED_KINDS)[number];

/** Holds the decisions that an upgrade could not carry over whole. */
export const SET_ASIDE = 'not-upgraded';

/** There from the moment that an upgrade is certain until its last file is in place. */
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

/** The format that heckler/ commits a project to, if it holds anything that does. */
export function storedFormat(root: string): Format | undefined {
  if (existsSync(upgradeJournal(root))) return NEWEST_FORMAT;
  if (SHARED_KINDS.some((kind) => fileOfFormat(root, kind, 1))) return 1;
  return fileOfFormat(root, 'decisions', NEWEST_FORMAT) ? NEWEST_FORMAT : undefined;
}

const fileOfFormat = (root: string, kind: SharedKind, format: Format): string | undefined =>
  sharedFiles(root, kind).find((file) => versionOf(file) === format);

/** No run could be held to both, as when a branch from before an upgrade has been merged. */
function refuseMixedFiles(root: string): void {
  const [old] = SHARED_KINDS.flatMap((kind) => fileOfFormat(root, kind, 1) ?? []);
  if (!old || !fileOfFormat(root, 'decisions', NEWEST_FORMAT)) return;
  throw new HecklerError(
    'mixed-formats',
    `${relative(root, old)} is in format 1, and other decisions are in format ${NEWEST_FORMAT}.`,
    'Run `heckler upgrade`.',
  );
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

/** `pinned` is what the config says. */
export function projectFormat(root: string, pinned: Format | undefined): Format {
  if (existsSync(upgradeJournal(root))) return NEWEST_FORMAT;
  refuseMixedFiles(root);
  const stored = storedFormat(root);
  if (stored === undefined || pinned === undefined || stored === pinned)
    return stored ?? pinned ?? NEWEST_FORMAT;
  throw new HecklerError(
    'mixed-formats',
    `The config says \`format: ${pinned}\`, but heckler/ holds files of format ${stored}.`,
    'Run `heckler upgrade`, or remove that key.',
  );
}

function versionOf(file: string): unknown {
  try {
    const { data } = readYaml(file, 'damaged-file');
    return isRecord(data) ? data.formatVersion : undefined;
  } catch {
    // Whoever needs its content names the damage.
    return undefined;
  }
}
