import { rmdirSync, rmSync } from 'node:fs';
import { dirname, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ChangedRow } from '../../../wire/changed-row';
import { codeOf } from '../../../wire/errors';
import type { RowFields } from '../../store';
import { familyOf } from '../family';
import { MOST_FILE_CHANGES, tooManyFileChanges } from '../limits';
import type { FileCopies } from './copies';
import { isHeldOpen } from './kernel';
import { contentAt, holdsText } from './read';
import type { Trash } from './trash';
import type { FileTree, TreeEntry } from './tree';

/** Follows a tree from a snapshot: what changes in it, and how to undo that. */
export class FileTracker {
  private readonly snapshot: Map<string, TreeEntry>;
  private readonly unreported = new Set<string>();
  /** All that may differ from the snapshot. */
  private readonly touched = new Set<string>();
  /** How each of those stood at the last look. */
  private readonly sighted = new Map<string, RowFields | null>();
  /** Text that the app has open. Once that is shortened, a writer that keeps its place leaves zeros in it. */
  private readonly logs = new Set<string>();
  private addedFirst?: Set<string>;

  /** With `trash`, the tree is the user's own. Without `copies`, nothing can be put back. */
  constructor(
    private readonly tree: FileTree,
    private readonly isDatabase: (path: string) => boolean,
    private readonly copies?: FileCopies,
    private readonly trash?: Trash,
  ) {
    this.snapshot = new Map(tree.entries);
  }

  existed(path: string): boolean {
    return this.snapshot.has(path);
  }

  note(paths: Iterable<string>): void {
    for (const path of paths) {
      this.unreported.add(path);
      this.touched.add(path);
    }
  }

  /** What has changed since the last look. */
  look(): ChangedRow[] {
    const paths = [...this.unreported].filter((path) => !this.isDatabase(path));
    this.unreported.clear();
    const rows = paths.sort().flatMap((path) => this.changeAt(path) ?? []);
    if (rows.length > MOST_FILE_CHANGES) throw tooManyFileChanges();
    return rows;
  }

  /** In the user's own folder, it undoes only what requests did, and overwrites nothing. */
  restore(caused: Set<string>, keepsFolders: boolean): boolean {
    const paths = [...this.touched].filter((path) => !this.isDatabase(path)).sort();
    const added = paths.filter((path) => !this.snapshot.has(path) && this.tree.entries.has(path));
    const live = paths.filter((path) => this.isLiveData(path));
    // The first execution may have recorded no call, so its late work is known only by its like.
    const addedFirst = (this.addedFirst ??= new Set(added));
    const families = new Set(
      [...caused].filter((path) => !this.snapshot.has(path)).map((path) => this.familyAt(path)),
    );
    const isCaused = (path: string): boolean =>
      (this.tree.entries.get(path) ?? this.snapshot.get(path))?.type === 'folder'
        ? [...caused].some((inner) => inner.startsWith(`${path}/`))
        : caused.has(path) || (addedFirst.has(path) && families.has(this.familyAt(path)));
    const isOurs = (path: string): boolean =>
      !this.trash || (isCaused(path) && !live.some((file) => dirname(file) === dirname(path)));
    const mayPutBack = (path: string): boolean =>
      !this.trash || (!this.tree.entries.has(path) && isCaused(path));
    const altered = paths.filter(
      (path) => this.copies && this.snapshot.has(path) && mayPutBack(path),
    );
    const inUse = live.find((path) => altered.includes(path));
    if (inUse) throw new Error(`${this.tree.shown(inUse)} is in use`);

    const removed = added.filter(isOurs).reverse();
    for (const path of removed) this.remove(path, keepsFolders);
    for (const path of altered) this.copies?.putBack(path, this.snapshot.get(path) as TreeEntry);
    return removed.length + altered.length > 0;
  }

  /** Follows `restore`, whose own changes are nobody's effects. */
  settle(): void {
    this.look();
    for (const path of this.touched) {
      if (this.snapshot.has(path) || !this.tree.entries.has(path)) this.touched.delete(path);
      if (!this.snapshot.has(path) && !this.tree.entries.has(path)) this.sighted.delete(path);
    }
  }

  private changeAt(path: string): ChangedRow | undefined {
    const sighted = this.sighted.get(path);
    if (sighted === undefined && this.wasOnlyOpened(path)) return undefined;
    const before = sighted === undefined ? this.rowAtSnapshot(path) : sighted;
    const after = this.rowOf(path, this.tree.entries.get(path), path);
    this.sighted.set(path, after);
    if (isDeepStrictEqual(before, after)) return undefined;
    const table = this.snapshot.has(path) ? this.tree.shown(path) : this.familyAt(path);
    const changedMs = this.tree.entries.get(path)?.ctimeMs;
    const writtenAt = changedMs && changedMs - Date.now() + Number(process.hrtime.bigint()) / 1e6;
    return {
      table,
      thing: 'file',
      isKey: false,
      idField: 'path',
      rowId: path,
      writtenAt,
      before,
      after,
    };
  }

  /** With no copy to compare it with, only its times can tell. */
  private wasOnlyOpened(path: string): boolean {
    const [was, now] = [this.snapshot.get(path), this.tree.entries.get(path)];
    return !this.copies?.of(path) && was?.mtimeMs === now?.mtimeMs && was?.size === now?.size;
  }

  private familyAt(path: string): string {
    const { shownAs } = this.tree.rootOf(path);
    return shownAs + familyOf(this.tree.shown(path).slice(shownAs.length));
  }

  private rowAtSnapshot(path: string): RowFields | null {
    return this.rowOf(path, this.snapshot.get(path), this.copies?.of(path));
  }

  /** A folder is no row: only the files in it are. `source` has the content, if anything does. */
  private rowOf(path: string, entry?: TreeEntry, source?: string): RowFields | null {
    if (!entry || entry.type === 'folder') return null;
    const shown = this.tree.shown(path);
    const content = source ? contentAt(source, entry) : { size: entry.size };
    return { path: shown, name: posix.basename(shown), ...content };
  }

  /** A program that keeps its data in a file that it has open remembers what it wrote there. */
  private isLiveData(path: string): boolean {
    if (this.tree.entries.get(path)?.type !== 'file') return false;
    if (this.logs.has(path) || isHeldOpen(path) !== true) return false;
    if (holdsText(path)) this.logs.add(path);
    return !this.logs.has(path);
  }

  private remove(path: string, keepsFolders: boolean): void {
    try {
      if (this.tree.entries.get(path)?.type === 'folder') {
        if (!keepsFolders) rmdirSync(path);
      } else if (this.trash) this.trash.take(path, this.tree.shown(path));
      else rmSync(path);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTEMPTY') throw error;
    }
  }
}
