// Finds the YAML files under heckler/, and the format that they put a project in.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { isRecord } from '../model/fingerprint';
import { type Format, NEWEST_FORMAT } from '../model/format';
import { sharedFolder } from './folders';
import { readYaml } from './yaml';

export const SHARED_KINDS = ['decisions', 'notes', 'waivers'] as const;

export type SharedKind = (typeof SHARED_KINDS)[number];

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
  const holds = (kind: SharedKind, format: Format): boolean =>
    sharedFiles(root, kind).some((file) => versionOf(file) === format);
  if (SHARED_KINDS.some((kind) => holds(kind, 1))) return 1;
  return holds('decisions', NEWEST_FORMAT) ? NEWEST_FORMAT : undefined;
}

/** `pinned` is what the config says. */
export function projectFormat(root: string, pinned: Format | undefined): Format {
  if (existsSync(upgradeJournal(root))) return NEWEST_FORMAT;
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
