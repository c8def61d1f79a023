// The statements that read a table and put its rows back.
import { escapeIdentifier, escapeLiteral } from 'pg';
import { type Cell, cellsOf, keyCellsOf, type SqlTable, storedCellsOf } from '../sql-table';
import type { StoredRow } from '../store';

const literal = (cell: Cell): string => (cell === null ? 'NULL' : escapeLiteral(cell));

/** A row's transaction as an integer. `age` is much quicker than a cast through text. */
const WRITER = `(SELECT age('3'::xid))::bigint + 3 - age(xmin)`;

/** Every write gives a row an `xmin` that no visible row had, and a removal changes the count. */
export function versionOf(sql: string): string {
  const version = `concat(count(*), ' ', sum(hashint8(${WRITER})))`;
  return `SELECT ${escapeLiteral(sql)}, ${version} FROM ONLY ${sql}`;
}

const isOlderThan = (horizon: string): string =>
  `age(xmin) > (SELECT age(${escapeLiteral(horizon)}::xid))`;

const textsOf = ({ columns }: SqlTable): string[] =>
  columns.map(({ name }) => `t.${escapeIdentifier(name)}::text`);

const rowOf = (table: SqlTable): string => `to_json(ARRAY[${textsOf(table).join()}]::text[])::text`;

/** The length of a long text or of bytes is known without unpacking them. */
function widthOf({ columns }: SqlTable): string {
  const widths = columns.map(({ name, type }) => {
    const cast = type === 'bytea' ? '' : '::text';
    return `coalesce(octet_length(t.${escapeIdentifier(name)}${cast}), 0)`;
  });
  return ['0::bigint', ...widths].join(' + ');
}

/** The number of rows, their bytes, and the bytes of the widest. */
export function sizeOf(table: SqlTable): string {
  const widths = `SELECT ${widthOf(table)} AS width FROM ONLY ${table.sql} t OFFSET 0`;
  return `SELECT count(*), sum(width), max(width) FROM (${widths}) widths`;
}

export function selectAll(table: SqlTable): string {
  const keys = table.columns
    .filter(({ isKey }) => isKey)
    .map(({ name }) => `t.${escapeIdentifier(name)}`);
  const order = keys.length > 0 ? `ORDER BY ${keys.join()}` : '';
  return `SELECT ${rowOf(table)} FROM ONLY ${table.sql} t ${order}`;
}

/**
 * First the number of rows that were committed before the transaction `horizon`, and then up to
 * `most` of the others. One that is wider than `widest` is null.
 */
export function selectSince(
  table: SqlTable,
  horizon: string,
  most: number,
  widest: number,
): string {
  const isOld = isOlderThan(horizon);
  const row = `CASE WHEN ${widthOf(table)} <= ${widest} THEN ${rowOf(table)} END`;
  return `SELECT 0, count(*)::text FROM ONLY ${table.sql} WHERE ${isOld} UNION ALL
    (SELECT 1, ${row} FROM ONLY ${table.sql} t WHERE NOT ${isOld} LIMIT ${most}) ORDER BY 1`;
}

/**
 * A materialised view takes no writes, and refreshing it would not give back rows that were stale.
 * So it is a table for the length of these statements, which no other transaction can see.
 */
export function asTable(oid: string, statements: string[], endsFilled: boolean): string[] {
  const set = (fields: string): string =>
    `UPDATE pg_class SET ${fields} WHERE oid = ${Number(oid)}`;
  return [
    set(`relkind = 'r', relhasrules = false, relispopulated = true`),
    ...statements,
    set(`relkind = 'm', relhasrules = true, relispopulated = ${endsFilled}`),
  ];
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

/** Finds, and makes due, the rows written since `horizon` whose time is more than a second away. */
export function hastening(
  { sql }: SqlTable,
  column: string,
  horizon: string,
): { select: string; update: string } {
  const due = escapeIdentifier(column);
  const where = `WHERE ${due} > now() + interval '1 s' AND NOT ${isOlderThan(horizon)}`;
  return {
    select: `SELECT 1 FROM ONLY ${sql} ${where} LIMIT 1`,
    update: `UPDATE ONLY ${sql} SET ${due} = now() ${where}`,
  };
}
