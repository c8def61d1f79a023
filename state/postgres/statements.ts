// The statements that read a table and put its rows back.
import { escapeIdentifier, escapeLiteral } from 'pg';
import { type Cell, cellsOf, keyCellsOf, type SqlTable, storedCellsOf } from '../sql-table';
import type { StoredRow } from '../store';

const literal = (cell: Cell): string => (cell === null ? 'NULL' : escapeLiteral(cell));

/** Every write gives a row a new `xmin`, and a removal changes the count. */
export function versionOf(sql: string): string {
  return `SELECT ${escapeLiteral(sql)}, concat(count(*), ' ', sum(xmin::text::bigint)) FROM ONLY ${sql}`;
}

export function selectAll({ sql, columns }: SqlTable): string {
  const texts = columns.map(({ name }) => `t.${escapeIdentifier(name)}::text`);
  const keys = columns
    .filter(({ isKey }) => isKey)
    .map(({ name }) => `t.${escapeIdentifier(name)}`);
  const order = keys.length > 0 ? `ORDER BY ${keys.join()}` : '';
  return `SELECT to_json(ARRAY[${texts.join()}]::text[])::text FROM ONLY ${sql} t ${order}`;
}

/** With no primary key, rows may be equal, and just one of them must go. */
export function remove({ sql, columns }: SqlTable, row: StoredRow): string {
  const byKey = keyCellsOf(row, columns).map(
    ([{ name }, cell]) => `${escapeIdentifier(name)} = ${literal(cell)}`,
  );
  if (byKey.length > 0) return `DELETE FROM ONLY ${sql} WHERE ${byKey.join(' AND ')}`;
  const byValue = cellsOf(row, columns).map(
    ([{ name }, cell]) => `${escapeIdentifier(name)}::text IS NOT DISTINCT FROM ${literal(cell)}`,
  );
  const one = `SELECT ctid FROM ONLY ${sql} WHERE ${byValue.join(' AND ')} LIMIT 1`;
  return `DELETE FROM ONLY ${sql} WHERE ctid = (${one})`;
}

export function insert({ sql, columns }: SqlTable, row: StoredRow): string {
  const cells = storedCellsOf(row, columns);
  const names = cells.map(([{ name }]) => escapeIdentifier(name));
  const values = cells.map(([, cell]) => literal(cell));
  return `INSERT INTO ${sql} (${names.join()}) OVERRIDING SYSTEM VALUE VALUES (${values.join()})`;
}

export function nextValueOf(sequence: string, increment: string): string {
  const next = `last_value + CASE WHEN is_called THEN ${increment}::numeric ELSE 0 END`;
  return `SELECT ${escapeLiteral(sequence)}, (${next})::text FROM ${sequence}`;
}
