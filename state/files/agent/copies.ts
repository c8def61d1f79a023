import {
  chmodSync,
  constants,
  copyFileSync,
  lchownSync,
  lutimesSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../../wire/errors';
import { MOST_FILE_BYTES, MOST_SAFEGUARDED, tooManyBytes } from '../limits';
import { entryAt, type FileTree, type TreeEntry } from './tree';

/** The content that files had at the snapshot, from which they are put back. */
export class FileCopies {
  private readonly folder = mkdtempSync(join(tmpdir(), 'heckler-files-'));
  private readonly copies = new Map<string, string>();

  /** Checks the size before it copies anything. */
  constructor(tree: FileTree, paths: string[]) {
    const missing: [string, TreeEntry][] = [];
    for (const path of paths) {
      const entry = tree.entries.get(path);
      if (!entry || entry.type === 'folder') continue;
      const original = originalOf(tree, path, entry);
      if (original) this.copies.set(path, original);
      else missing.push([path, entry]);
    }
    const bytes = missing.reduce((sum, [, { size }]) => sum + size, 0);
    if (bytes > MOST_FILE_BYTES) throw tooManyBytes();
    for (const [path, { type }] of missing) {
      const copy = join(this.folder, String(this.copies.size));
      try {
        duplicate(type, path, copy);
        this.copies.set(path, copy);
      } catch (error) {
        if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EACCES') throw error;
      }
    }
  }

  /** For the user's own folder, which is never refused for its size. */
  static ofSmallest(tree: FileTree, paths: string[]): FileCopies {
    const sizeOf = (path: string): number => tree.entries.get(path)?.size ?? 0;
    let bytes = 0;
    const smallest = paths
      .toSorted((a, b) => sizeOf(a) - sizeOf(b))
      .slice(0, MOST_SAFEGUARDED.files)
      .filter((path) => (bytes += sizeOf(path)) <= MOST_SAFEGUARDED.bytes);
    return new FileCopies(tree, smallest);
  }

  of(path: string): string | undefined {
    return this.copies.get(path);
  }

  /** A file is written in place, because the app may have it open. */
  putBack(path: string, was: TreeEntry): void {
    const [now, copy] = [entryAt(path), this.of(path)];
    if (now && (now.type !== was.type || now.type === 'link')) rmSync(path, { recursive: true });
    if (was.type === 'folder') mkdirSync(path, { recursive: true });
    else if (copy) duplicate(was.type, copy, path);
    else return;
    lchownSync(path, was.uid, was.gid);
    if (was.type !== 'link') chmodSync(path, was.mode);
    lutimesSync(path, new Date(), was.mtimeMs / 1000);
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function duplicate(type: TreeEntry['type'], from: string, to: string): void {
  if (type === 'link') symlinkSync(readlinkSync(from), to);
  else copyFileSync(from, to, constants.COPYFILE_FICLONE);
}

function originalOf(tree: FileTree, path: string, entry: TreeEntry): string | undefined {
  const root = tree.rootOf(path);
  const original = root.original && root.original + path.slice(root.path.length);
  const twin = original ? entryAt(original) : undefined;
  return twin?.ctimeMs === entry.ctimeMs && twin.size === entry.size ? original : undefined;
}
