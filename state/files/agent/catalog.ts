import { posix } from 'node:path';
import { messageOf } from '../../../wire/errors';
import type { SharedFolder } from '../../../wire/file-site';
import { SqliteDatabase } from '../../sqlite/database';
import type { DatabaseFile } from '../../sqlite/databases';
import { isWord } from '../family';
import { bytesAt } from './read';
import type { FileTree, TreeEntry } from './tree';

const HEADER = 'SQLite format 3\0';
const SMALLEST_PAGE = 512;
/** The byte of the header that is 2 in WAL mode. */
const WRITE_VERSION_AT = 18;

export const COMPANIONS = ['-wal', '-shm', '-journal'];
export const withoutCompanion = (path: string): string => path.replace(/-(wal|shm|journal)$/, '');

/** The stack's own, the user's that the app may write to, and the user's that are never opened. */
export type DatabaseOwner = 'stack' | 'allowed' | 'user';

/** Which of a tree's files are SQLite databases, by their first bytes, and whose they are. */
export class DatabaseCatalog {
  private readonly owners = new Map<string, DatabaseOwner>();

  constructor(
    private readonly tree: FileTree,
    private readonly allowed: string[],
    private readonly shared?: SharedFolder,
  ) {
    this.note(tree.entries.keys());
  }

  /** Closing a file drops all this process's locks on it, so a known database is not looked into again. */
  note(paths: Iterable<string>): void {
    for (const path of paths) {
      const entry = this.tree.entries.get(path);
      if (entry?.type !== 'file') this.owners.delete(path);
      else if (!this.owners.has(path) && isDatabase(path, entry)) this.admit(path, entry);
    }
  }

  /** Whether the path belongs to a database that is read as rows, or shows only that one was opened. */
  covers(path: string): boolean {
    const database = withoutCompanion(path);
    if (this.owners.get(database) !== 'user') return this.owners.has(database);
    return path !== database && (path.endsWith('-shm') || !this.tree.entries.get(path)?.size);
  }

  isUsers(path: string): boolean {
    return this.owners.get(withoutCompanion(path)) === 'user';
  }

  leaveToUser(path: string): void {
    this.owners.set(path, 'user');
  }

  pathsOf(owner: DatabaseOwner): string[] {
    return [...this.owners].filter(([, own]) => own === owner).map(([path]) => path);
  }

  filesOf(owner: DatabaseOwner): DatabaseFile[] {
    return this.pathsOf(owner).map((path) => {
      this.refuseLoneFile(path);
      const { name } = posix.parse(this.tree.shown(path));
      const identity = this.tree.entries.get(path)?.ino ?? 0;
      return { path, identity, name: isWord(name) || name.length < 4 ? name : '*' };
    });
  }

  private admit(path: string, { birthtimeMs }: TreeEntry): void {
    const isOlder = this.shared && (birthtimeMs < this.shared.since || !this.knowsBirths);
    const isAllowed = this.allowed.includes(this.tree.shown(path));
    if (isOlder && !isAllowed) this.owners.set(path, 'user');
    else if (this.isLone(path) || isSound(path))
      this.owners.set(path, isOlder ? 'allowed' : 'stack');
  }

  /** A file system that keeps no time of birth may give that of the last change. */
  private get knowsBirths(): boolean {
    return [...this.tree.entries.values()].some(
      ({ birthtimeMs, ctimeMs }) => birthtimeMs < ctimeMs,
    );
  }

  private isLone(path: string): boolean {
    return this.tree.rootOf(path).path === path;
  }

  /** Its log lies beside it in the service's container, and opening it without that could ruin it. */
  private refuseLoneFile(path: string): void {
    if (!this.isLone(path) || bytesAt(path, WRITE_VERSION_AT, 1)[0] !== 2) return;
    throw new Error(`${this.tree.shown(path)} is in WAL mode, and is mounted without its folder`);
  }
}

function isDatabase(path: string, { size }: TreeEntry): boolean {
  if (size === 0 || size % SMALLEST_PAGE !== 0) return false;
  return bytesAt(path, 0, HEADER.length).toString('latin1') === HEADER;
}

/** A damaged one, or one that is half uploaded, is just a file. Any other error is the store's to tell. */
function isSound(path: string): boolean {
  let database: SqliteDatabase | undefined;
  try {
    database = new SqliteDatabase(path, '');
    database.tables();
    return true;
  } catch (error) {
    return !/malformed|not a database/.test(messageOf(error));
  } finally {
    database?.close();
  }
}
