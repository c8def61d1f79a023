import { cellsOf, type SqlColumn, type SqlTable, sqlTable, storedCellsOf } from '../sql-table';
import { BATCH_ROWS, LOCK_LIMIT_MS, type Repair, type StoredRow, type StoreObject } from '../store';
import { connect, type SqliteConnection } from './driver';
import { identifier, literal, literalOfColumn, valueOf } from './values';

export interface SqliteTable extends SqlTable {
  file: string;
  /** With the row's number, where no column holds it. An index may refer to a row by that. */
  storedColumns: SqlColumn[];
}

export interface SqliteObject extends StoreObject {
  file: string;
  dropping: string;
}

/** A virtual table has no rows of its own: they are in the ordinary tables behind it. */
const LIST_TABLES = `SELECT name, wr, type FROM pragma_table_list
  WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'`;

const ROW_ID: SqlColumn = { name: '_rowid_', type: 'INTEGER', isKey: false, isGenerated: false };

/** One database file, which the app may have open. */
export class SqliteDatabase {
  /** The tables in which a full-text or spatial index keeps its workings. */
  readonly indexTables = new Set<string>();
  private readonly connection: SqliteConnection;
  private readonly openedAt = performance.now();
  private ownWrites = 0;

  /** `name` starts the names of its tables. */
  constructor(
    private readonly file: string,
    private readonly name: string,
  ) {
    this.connection = connect(file);
    this.connection.run(`PRAGMA busy_timeout = ${LOCK_LIMIT_MS}; PRAGMA synchronous = OFF`);
  }

  get bytes(): number {
    return Number(this.value('PRAGMA page_count')) * Number(this.value('PRAGMA page_size'));
  }

  tables(): SqliteTable[] {
    // It counts only the commits of other connections.
    const version = `${this.openedAt} ${this.ownWrites} ${this.value('PRAGMA data_version')}`;
    return [...this.connection.rows(LIST_TABLES)].map(([name = '', withoutRowId, type]) => {
      const columns = this.columnsOf(name);
      const keys = columns.filter(({ isKey }) => isKey);
      const hasRowId = withoutRowId === '0' && !(keys.length === 1 && keys[0]?.type === 'INTEGER');
      const table = sqlTable(
        {
          id: `${this.file} ${name}`,
          name: `${this.name}.${name}`,
          sql: identifier(name),
          columns,
          version,
        },
        valueOf,
      );
      if (type === 'shadow' && !name.endsWith('_content')) this.indexTables.add(table.name);
      return {
        ...table,
        file: this.file,
        storedColumns: hasRowId ? [...columns, ROW_ID] : columns,
      };
    });
  }

  *rows({ sql, storedColumns }: SqliteTable): Iterable<StoredRow[]> {
    const cells = storedColumns.map(
      ({ name }, at) => `${literalOfColumn(identifier(name))} c${at}`,
    );
    let batch: StoredRow[] = [];
    for (const row of this.connection.rows(`SELECT ${cells.join()} FROM ${sql}`)) {
      if (batch.push(JSON.stringify(row)) < BATCH_ROWS) continue;
      yield batch;
      batch = [];
    }
    yield batch;
  }

  objects(): SqliteObject[] {
    const list = `SELECT type, name, tbl_name FROM sqlite_master WHERE name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY rowid`;
    return [...this.connection.rows(list)].map(([type, name = '', table]) => ({
      id: `${this.file} ${name}`,
      noun: type === 'table' || type === 'view' ? `${type} ${name}` : undefined,
      within: table === name ? [] : [`${this.file} ${table}`],
      file: this.file,
      dropping: `DROP ${type} IF EXISTS ${identifier(name)}`,
    }));
  }

  drop(objects: SqliteObject[]): void {
    this.write(objects.map(({ dropping }) => dropping));
  }

  /** The last id that each AUTOINCREMENT table has given out. */
  sequences(): string[][] {
    const exists = this.value(`SELECT count(*) FROM sqlite_master WHERE name = 'sqlite_sequence'`);
    return exists === '0' ? [] : [...this.connection.rows('SELECT name, seq FROM sqlite_sequence')];
  }

  rewind(sequenceOf: (table: string) => string | undefined): void {
    const moved = this.sequences().filter(([name = '', now]) => (sequenceOf(name) ?? '0') !== now);
    this.write(
      moved.map(
        ([name = '']) =>
          `UPDATE sqlite_sequence SET seq = ${sequenceOf(name) ?? 0} WHERE name = ${literal(name)}`,
      ),
    );
  }

  /** Triggers cannot be switched off, so they are gone for the length of the transaction. */
  restore(repairs: Repair<SqliteTable>[]): void {
    const list = `SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid`;
    const triggers = [...this.connection.rows(list)];
    this.write([
      ...triggers.map(([name = '']) => `DROP TRIGGER ${identifier(name)}`),
      ...repairs.flatMap(({ table, remove }) => remove.map((row) => removal(table, row))),
      ...repairs.flatMap(({ table, insert }) => insert.map((row) => insertion(table, row))),
      ...triggers.map(([, sql = '']) => sql),
    ]);
  }

  close(): void {
    this.connection.close();
  }

  private write(statements: string[]): void {
    if (statements.length === 0) return;
    this.ownWrites++;
    this.connection.run('BEGIN IMMEDIATE');
    try {
      for (const statement of statements) this.connection.run(statement);
      this.connection.run('COMMIT');
    } catch (error) {
      this.connection.run('ROLLBACK');
      throw error;
    }
  }

  private columnsOf(table: string): SqlColumn[] {
    const sql = `SELECT name, upper(type), pk, hidden, coalesce(
      (SELECT "table" FROM pragma_foreign_key_list(${literal(table)}) WHERE "from" = name), '')
      FROM pragma_table_xinfo(${literal(table)})`;
    return [...this.connection.rows(sql)].map(([name = '', type = '', key, hidden, refersTo]) => ({
      name,
      type,
      isKey: key !== '0',
      isGenerated: hidden !== '0',
      refersTo,
    }));
  }

  private value(sql: string): string | undefined {
    return [...this.connection.rows(sql)][0]?.[0];
  }
}

function removal({ sql, storedColumns }: SqliteTable, row: StoredRow): string {
  const isNaming = (column: SqlColumn): boolean =>
    storedColumns.includes(ROW_ID) ? column === ROW_ID : column.isKey;
  const conditions = cellsOf(row, storedColumns)
    .filter(([column]) => isNaming(column))
    .map(([{ name }, cell]) => `${identifier(name)} = ${cell}`);
  return `DELETE FROM ${sql} WHERE ${conditions.join(' AND ')}`;
}

function insertion({ sql, storedColumns }: SqliteTable, row: StoredRow): string {
  const cells = storedCellsOf(row, storedColumns);
  const names = cells.map(([{ name }]) => identifier(name));
  return `INSERT INTO ${sql} (${names.join()}) VALUES (${cells.map(([, cell]) => cell).join()})`;
}
