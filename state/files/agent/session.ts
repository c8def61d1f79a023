import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ChangedRow } from '../../../wire/changed-row';
import { SqliteDatabases } from '../../sqlite/databases';
import { MOST_BYTES, TooLarge } from '../../tracking/limits';
import { Tracker } from '../../tracking/tracker';
import type {
  AgentCalls,
  AgentPart,
  AgentRestoreTerms,
  AgentSettings,
  UsersFiles,
} from '../protocol';
import { COMPANIONS, DatabaseCatalog, withoutCompanion } from './catalog';
import { FileCopies } from './copies';
import { FileTracker } from './file-tracker';
import { isHeldOpen } from './kernel';
import { Trash } from './trash';
import { FileTree } from './tree';

type DatabasePart = Exclude<AgentPart, 'files'>;

/** The agent's work on one stack's files. One call at a time. */
export class AgentSession implements Omit<AgentCalls, 'start'> {
  private readonly tree: FileTree;
  private readonly catalog: DatabaseCatalog;
  private readonly stores: Record<DatabasePart, SqliteDatabases>;
  private readonly trackers: Partial<Record<DatabasePart, Tracker>> = {};
  private readonly trash?: Trash;
  private files?: FileTracker;
  private copies?: FileCopies;
  private databasesAtSnapshot = new Set<string>();
  private readonly caused = new Set<string>();

  constructor(private readonly settings: AgentSettings) {
    const { roots, shared, allowed } = settings;
    this.tree = new FileTree(roots);
    this.catalog = new DatabaseCatalog(this.tree, allowed, shared);
    this.trash = shared && new Trash(shared.trash);
    this.stores = {
      databases: new SqliteDatabases(() => this.catalog.filesOf('stack')),
      allowedDatabases: new SqliteDatabases(() => this.catalog.filesOf('allowed')),
    };
  }

  async outline(part: AgentPart): ReturnType<AgentCalls['outline']> {
    this.refresh();
    const tables = part === 'files' ? [] : await this.stores[part].tables();
    return {
      tableCount: tables.length,
      layout: tables.map(({ id, layout }) => id + layout).join(),
      content: tables.map(({ version }) => version).join(),
    };
  }

  async snapshot(part: AgentPart): Promise<void> {
    this.refresh();
    if (part === 'files') return this.snapshotFiles();
    if ((await this.stores[part].describe()).bytes > MOST_BYTES) throw new TooLarge();
    await this.trackers[part]?.discard();
    this.trackers[part] = await Tracker.start(this.stores[part]);
    if (part === 'databases') this.databasesAtSnapshot = new Set(this.catalog.pathsOf('stack'));
  }

  async diff(part: AgentPart): Promise<{ rows: ChangedRow[]; hasNewTables: boolean }> {
    this.refresh();
    if (part === 'files') return { rows: started(this.files).look(), hasNewTables: false };
    const [store, tracker] = [this.stores[part], started(this.trackers[part])];
    const rows = (await tracker.look(store)).filter(({ table }) => !store.isIndexTable(table));
    return { rows, hasNewTables: tracker.hasNewTables };
  }

  noteCaused(names: string[]): UsersFiles {
    const [{ path: root = '' } = {}] = this.tree.roots;
    const paths = names.map((name) => `${root}/${name}`);
    for (const path of paths) if (!this.catalog.isUsers(path)) this.caused.add(path);
    for (const { path, name } of this.catalog.filesOf('stack')) {
      if (names.some((table) => table.startsWith(`${name}.`))) this.caused.add(path);
    }
    const ofUser = paths.filter((path) => this.catalog.isUsers(path));
    const changed = this.trash ? paths.filter((path) => this.files?.existed(path)) : [];
    const isNew = (path: string): boolean =>
      this.tree.entries.has(path) && !this.files?.existed(path);
    const created = this.trash && this.settings.restores ? paths.filter(isNew) : [];
    return {
      created: created.map((path) => this.tree.shown(path)),
      databases: [...new Set(ofUser.map((path) => this.tree.shown(withoutCompanion(path))))],
      changed: changed.map((path) => ({
        path: this.tree.shown(path),
        copy: this.keepOriginal(path),
      })),
    };
  }

  async restore(part: AgentPart, terms: AgentRestoreTerms): Promise<{ undidSomething: boolean }> {
    this.refresh();
    if (part === 'files') return { undidSomething: this.restoreFiles(terms.counters === false) };
    const [store, tracker] = [this.stores.databases, started(this.trackers.databases)];
    this.removeNewDatabases();
    const restored = await tracker.restore(store, terms);
    if (terms.counters !== false) await tracker.rewind(store);
    return restored;
  }

  /** The user's folder is left without what the run has created in it. */
  async close(): Promise<void> {
    await Promise.all(Object.values(this.stores).map((store) => store.close()));
    try {
      if (!this.trash || !this.settings.restores) return;
      this.refresh();
      for (const path of this.catalog.pathsOf('stack')) {
        if (this.isRunsOwn(path)) this.removeDatabase(path);
      }
      if (this.files) this.restoreFiles(false);
    } finally {
      this.copies?.discard();
    }
  }

  /** Returns where the copy is, if there is one. */
  private keepOriginal(path: string): string | undefined {
    const [copy, { shared }] = [this.copies?.of(path), this.settings];
    if (!copy || !shared) return undefined;
    const place = join(shared.originals, this.tree.shown(path));
    cpSync(copy, place, { force: false, verbatimSymlinks: true });
    return place.slice(this.tree.rootOf(path).path.length + 1);
  }

  private refresh(): void {
    const changed = this.tree.refresh();
    this.catalog.note(changed);
    this.files?.note(changed);
  }

  private snapshotFiles(): void {
    const { tree, catalog, trash } = this;
    const isDatabase = (path: string): boolean => catalog.covers(path);
    this.copies?.discard();
    const paths = [...tree.entries.keys()].filter(
      (path) => !isDatabase(path) && !catalog.isUsers(path),
    );
    if (trash) this.copies = FileCopies.ofSmallest(tree, paths);
    else if (this.settings.restores) this.copies = new FileCopies(tree, paths);
    this.files = new FileTracker(tree, isDatabase, this.copies, trash);
  }

  private restoreFiles(keepsFolders: boolean): boolean {
    const files = started(this.files);
    const undidSomething = files.restore(this.caused, keepsFolders);
    for (const path of this.caused) if (!this.catalog.covers(path)) this.caused.delete(path);
    this.refresh();
    files.settle();
    return undidSomething;
  }

  /** In the user's folder, a database may also appear because the user has made one. */
  private isRunsOwn(path: string): boolean {
    return !this.trash || this.databasesAtSnapshot.has(path) || this.caused.has(path);
  }

  /** One that the app still has open stays, and is emptied. */
  private removeNewDatabases(): void {
    for (const path of this.catalog.pathsOf('stack')) {
      if (this.databasesAtSnapshot.has(path)) continue;
      this.stores.databases.release(path);
      if (!this.isRunsOwn(path)) this.catalog.leaveToUser(path);
      else if (!this.files?.existed(path) && isHeldOpen(path) === false) this.removeDatabase(path);
    }
    this.refresh();
  }

  private removeDatabase(path: string): void {
    for (const file of [path, ...COMPANIONS.map((end) => path + end)].filter(existsSync)) {
      if (this.trash) this.trash.take(file, this.tree.shown(file));
      else rmSync(file);
    }
  }
}

function started<T>(tracker: T | undefined): T {
  if (!tracker) throw new Error('no snapshot has been taken');
  return tracker;
}
