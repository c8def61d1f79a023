import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type FileRoot, SERVER_FILE, TOOLS_FOLDER } from '../../../wire/file-site';
import { MOST_FILES, tooManyFiles } from '../limits';
import { ChangeNotices } from './kernel';

/** A file, a folder or a link, as it was when it was last looked at. It is replaced, never changed. */
export interface TreeEntry {
  type: 'file' | 'folder' | 'link';
  size: number;
  mode: number;
  uid: number;
  gid: number;
  ino: number;
  mtimeMs: number;
  ctimeMs: number;
  birthtimeMs: number;
}

/** Sockets, pipes and devices hold no state, and count as absent. */
export function entryAt(path: string): TreeEntry | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() && !stats?.isDirectory() && !stats?.isSymbolicLink()) return undefined;
    const { size, mode, uid, gid, ino, mtimeMs, ctimeMs, birthtimeMs } = stats;
    const type = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'link';
    return { type, size, mode, uid, gid, ino, mtimeMs, ctimeMs, birthtimeMs };
  } catch {
    // A folder above it has just become a file, or is another user's.
    return undefined;
  }
}

const isSame = (a: TreeEntry, b: TreeEntry): boolean =>
  a.type === b.type && a.ino === b.ino && a.size === b.size && a.ctimeMs === b.ctimeMs;

/** All that lies under some roots. Keeping it up to date costs time only for what has changed. */
export class FileTree {
  readonly entries = new Map<string, TreeEntry>();
  private readonly children = new Map<string, Set<string>>();
  private readonly notices = new ChangeNotices();
  private readonly skipped: Set<string>;
  private changed = new Set<string>();

  constructor(readonly roots: FileRoot[]) {
    this.skipped = new Set(roots.flatMap(({ skipped }) => skipped));
    for (const { path } of roots) {
      this.notices.watch(path);
      this.visit(path, 'all');
    }
  }

  /** The paths that may have changed since the last call. */
  refresh(): Set<string> {
    this.changed = new Set();
    const noticed = this.notices.take();
    if (!noticed) for (const { path } of this.roots) this.visit(path, 'all');
    for (const path of noticed ?? []) {
      // A folder that was moved away goes on giving notices under its old path.
      if (this.entries.has(path) || this.children.has(dirname(path))) this.visit(path, 'noticed');
    }
    return this.changed;
  }

  rootOf(path: string): FileRoot {
    return this.roots.find((root) => `${path}/`.startsWith(`${root.path}/`)) as FileRoot;
  }

  /** As the user knows it. */
  shown(path: string): string {
    const root = this.rootOf(path);
    const inner = path.slice(root.path.length);
    return root.shownAs === '' ? inner.slice(1) : root.shownAs + inner;
  }

  close(): void {
    this.notices.close();
  }

  /** A file that was noticed counts as changed, since two writes may fall within one tick of the clock. */
  private visit(path: string, reach: 'all' | 'noticed'): void {
    if (this.skipped.has(path) || TOOLS_FOLDER.test(path)) return;
    const [was, now] = [this.entries.get(path), entryAt(path)];
    if (was && was.type !== now?.type) this.forget(path);
    if (!now) return;
    if (!was || reach === 'noticed' || !isSame(was, now)) {
      this.entries.set(path, now);
      this.children.get(dirname(path))?.add(path);
      this.changed.add(path);
      if (this.entries.size > MOST_FILES) throw tooManyFiles();
    }
    // A folder that was made again may have the number of the old one, so a noticed one is read too.
    if (now.type === 'folder') this.list(path);
  }

  /** A database server's folder is not read as files, even where the server itself was not found. */
  private list(folder: string): void {
    this.notices.watch(folder);
    const known = this.children.get(folder) ?? new Set<string>();
    this.children.set(folder, known);
    const paths = pathsIn(folder);
    if (paths.some((path) => SERVER_FILE.test(basename(path)))) return;
    for (const path of new Set([...known, ...paths])) this.visit(path, 'all');
  }

  private forget(path: string): void {
    for (const child of this.children.get(path) ?? []) this.forget(child);
    this.children.delete(path);
    this.children.get(dirname(path))?.delete(path);
    this.entries.delete(path);
    this.changed.add(path);
  }
}

function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => `${folder}/${name}`);
  } catch {
    return [];
  }
}
