// A baseline is a copy of a search, in a folder that CI can cache. Each set of options has its own.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { privateFolder } from '../config/folders';
import { compare } from '../model/fingerprint';
import { filesIn, writing } from './files';
import { StoredRun } from './runs';

const BASELINES_KEPT = 5;

const folderOf = (root: string, ...parts: string[]): string =>
  privateFolder(root, 'baseline', ...parts);

export const hasBaselines = (root: string): boolean => existsSync(folderOf(root));

/** Throws if it is damaged. */
export function readBaseline(root: string, key: string): StoredRun | undefined {
  if (!existsSync(folderOf(root, key))) return undefined;
  const run = StoredRun.open(folderOf(root, key));
  run.verify();
  return run;
}

/** Replaces the one with the same key, whole or not at all. */
export function saveBaseline(root: string, key: string, run: StoredRun): void {
  const [folder, partial] = [
    folderOf(root, key),
    privateFolder(root, `baseline.${randomBytes(4).toString('hex')}.partial`),
  ];
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  writing(folder, () => {
    try {
      run.copyTo(partial);
      if (statSync(folderOf(root), { throwIfNoEntry: false })?.isFile()) remove(folderOf(root));
      mkdirSync(folderOf(root), { recursive: true });
      remove(folder);
      renameSync(partial, folder);
    } finally {
      remove(partial);
    }
    const others = filesIn(folderOf(root), /./).filter((path) => path !== folder);
    const ranked = others.map((path) => ({ path, rank: rankOf(path) }));
    ranked.sort((a, b) => compare(b.rank, a.rank));
    for (const { path } of ranked.slice(BASELINES_KEPT - 1)) remove(path);
  });
}

/** A narrowed search gives way to a full one, and then an older one to a newer. */
function rankOf(folder: string): string {
  try {
    const { isFullSearch, header } = StoredRun.open(folder);
    return `${Number(isFullSearch)} ${header.id}`;
  } catch {
    return '';
  }
}
