// What the SQL stores share: a row is the JSON list of its columns' texts.
import type { RowFields, StoredRow, Table } from './store';

export interface SqlColumn {
  name: string;
  type: string;
  isKey: boolean;
  /** The server computes it, and refuses a value for it. */
  isGenerated: boolean;
  /** The table that its foreign key points at. */
  refersTo?: string | null;
}

export interface SqlTable extends Table {
  /** Its qualified and quoted name. */
  sql: string;
  columns: SqlColumn[];
}

export type Cell = string | null;

export function sqlTable(
  table: Pick<SqlTable, 'id' | 'name' | 'sql' | 'columns' | 'version'>,
  valueOf: (text: string, type: string) => unknown,
): SqlTable {
  const { columns } = table;
  const keys = columns.filter(({ isKey }) => isKey);
  const decode = (row: StoredRow): RowFields =>
    Object.fromEntries(
      cellsOf(row, columns).map(([{ name, type }, cell]) => [
        name,
        cell === null ? null : valueOf(cell, type),
      ]),
    );
  const keyOf = (row: StoredRow): string =>
    keys.length === 0 ? row : JSON.stringify(keyCellsOf(row, columns).map(([, cell]) => cell));
  const references = columns.flatMap(({ name, refersTo }) => (refersTo ? [[name, refersTo]] : []));
  return {
    ...table,
    ...(references.length > 0 && { references: Object.fromEntries(references) }),
    idField: keys.length === 1 ? keys[0]?.name : undefined,
    layout: JSON.stringify(columns.map((column) => ({ ...column, refersTo: undefined }))),
    keyOf,
    decode,
  };
}

export function cellsOf(row: StoredRow, columns: SqlColumn[]): [SqlColumn, Cell][] {
  const cells = JSON.parse(row) as Cell[];
  return columns.map((column, index) => [column, cells[index] ?? null]);
}

export function keyCellsOf(row: StoredRow, columns: SqlColumn[]): [SqlColumn, Cell][] {
  return cellsOf(row, columns).filter(([{ isKey }]) => isKey);
}

export function storedCellsOf(row: StoredRow, columns: SqlColumn[]): [SqlColumn, Cell][] {
  return cellsOf(row, columns).filter(([{ isGenerated }]) => !isGenerated);
}

export function* batchesOf<T>(items: T[], size: number): Iterable<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
