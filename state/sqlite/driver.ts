// SQLite itself, since only it takes the locks that let a file be shared with a running app.
import koffi from 'koffi';

/** Heckler has SQLite turn every value into text, so that drivers cannot differ over types. */
export interface SqliteConnection {
  rows(sql: string): Iterable<string[]>;
  run(sql: string): void;
  close(): void;
}

interface NodeSqlite {
  DatabaseSync: new (
    path: string,
    options: object,
  ) => {
    prepare(sql: string): { iterate(): Iterable<Record<string, unknown>> };
    exec(sql: string): void;
    close(): void;
  };
}

/** Node has had SQLite built in, with all that is used here, since 22.13. */
export function connect(path: string): SqliteConnection {
  const builtIn = process.getBuiltinModule('node:sqlite') as NodeSqlite | undefined;
  return builtIn ? withNode(builtIn, path) : withSystemLibrary(path);
}

function withNode({ DatabaseSync }: NodeSqlite, path: string): SqliteConnection {
  // A defensive connection may not write to the tables behind a full-text index.
  const database = new DatabaseSync(path, { enableForeignKeyConstraints: false, defensive: false });
  return {
    *rows(sql) {
      const statement = database.prepare(sql);
      for (const row of statement.iterate()) yield Object.values(row).map(String);
    },
    run: (sql) => database.exec(sql),
    close: () => database.close(),
  };
}

const OPEN_READ_WRITE = 2;
const [OK, ROW, DONE] = [0, 100, 101];

function withSystemLibrary(path: string): SqliteConnection {
  const library = koffi.load(
    process.platform === 'darwin' ? 'libsqlite3.dylib' : 'libsqlite3.so.0',
  );
  const open = library.func('int sqlite3_open_v2(str, _Out_ void **, int, str)');
  const close = library.func('int sqlite3_close_v2(void *)');
  const exec = library.func('int sqlite3_exec(void *, str, void *, void *, void *)');
  const prepare = library.func('int sqlite3_prepare_v2(void *, str, int, _Out_ void **, void *)');
  const step = library.func('int sqlite3_step(void *)');
  const columnCount = library.func('int sqlite3_column_count(void *)');
  const columnText = library.func('str sqlite3_column_text(void *, int)');
  const finalize = library.func('int sqlite3_finalize(void *)');
  const errorText = library.func('str sqlite3_errmsg(void *)');

  const database: unknown[] = [null];
  const check = (code: number): boolean => {
    if (![OK, ROW, DONE].includes(code)) throw new Error(errorText(database[0]));
    return code === ROW;
  };
  check(open(path, database, OPEN_READ_WRITE, null));
  return {
    *rows(sql) {
      const statement: unknown[] = [null];
      check(prepare(database[0], sql, -1, statement, null));
      try {
        const length: number = columnCount(statement[0]);
        while (check(step(statement[0]))) {
          yield Array.from({ length }, (_, index) => String(columnText(statement[0], index)));
        }
      } finally {
        finalize(statement[0]);
      }
    },
    run: (sql) => void check(exec(database[0], sql, null, null, null)),
    close: () => void close(database[0]),
  };
}
