import type { Counters, Repair, ServerFacts, Store, StoredRow } from '../store';
import { SqliteDatabase, type SqliteObject, type SqliteTable } from './database';

export interface DatabaseFile {
  path: string;
  name: string;
  /** Changes when another file takes its place. */
  identity: number;
}

/** Database files as one store, since a request may add one to them. */
export class SqliteDatabases implements Store<SqliteTable, SqliteObject> {
  private readonly open = new Map<string, { identity: number; database: SqliteDatabase }>();

  constructor(private readonly files: () => DatabaseFile[]) {}

  isIndexTable(name: string): boolean {
    return [...this.open.values()].some(({ database }) => database.indexTables.has(name));
  }

  async describe(): Promise<ServerFacts> {
    const bytes = this.all().reduce((sum, [, database]) => sum + database.bytes, 0);
    return { port: null, dataPaths: [...this.open.keys()], bytes };
  }

  async tables(): Promise<SqliteTable[]> {
    return this.all().flatMap(([, database]) => database.tables());
  }

  async *rows(table: SqliteTable): AsyncIterable<StoredRow[]> {
    yield* this.open.get(table.file)?.database.rows(table) ?? [];
  }

  async objects(): Promise<SqliteObject[]> {
    return this.all().flatMap(([, database]) => database.objects());
  }

  async drop(objects: SqliteObject[]): Promise<void> {
    for (const [path, database] of this.all()) {
      database.drop(objects.filter(({ file }) => file === path));
    }
  }

  async counters(): Promise<Counters> {
    return new Map(
      this.all().flatMap(([path, database]) =>
        database.sequences().map(([table, last = '0']) => [`${path} ${table}`, last] as const),
      ),
    );
  }

  async restore(repairs: Repair<SqliteTable>[]): Promise<void> {
    for (const [path, database] of this.all()) {
      const own = repairs.filter(({ table }) => table.file === path);
      if (own.length > 0) database.restore(own);
    }
  }

  async rewind(counters: Counters): Promise<void> {
    for (const [path, database] of this.all()) {
      database.rewind((table) => counters.get(`${path} ${table}`));
    }
  }

  /** It is opened again when it is next needed. */
  release(path: string): void {
    this.open.get(path)?.database.close();
    this.open.delete(path);
  }

  async close(): Promise<void> {
    for (const path of this.open.keys()) this.release(path);
  }

  private all(): [string, SqliteDatabase][] {
    const files = new Map(this.files().map((file) => [file.path, file]));
    for (const [path, { identity }] of this.open) {
      if (files.get(path)?.identity !== identity) this.release(path);
    }
    for (const { path, name, identity } of files.values()) {
      if (!this.open.has(path))
        this.open.set(path, { identity, database: new SqliteDatabase(path, name) });
    }
    return [...this.open].map(([path, { database }]) => [path, database]);
  }
}
