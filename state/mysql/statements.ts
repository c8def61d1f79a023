// The statements that read a table and put its rows back, and what their values mean.
import { escape, escapeId } from 'mysql2';
import { type Cell, cellsOf, keyCellsOf, storedCellsOf } from '../sql-table';
import type { SqlColumn, SqlTable } from '../sql-table';
import type { StoredRow } from '../store';
import { digestOf, floatOf, integerOf, isoTimeOf, jsonOf, jsonOrText } from '../values';

/** These travel as hex. */
const BYTES = /binary|blob|^bit$|geom|point|linestring|polygon|vector/;

export const quoted = (name: string): string => escapeId(name, true);

function textOf({ name, type }: SqlColumn): string {
  if (BYTES.test(type)) return `HEX(CAST(${quoted(name)} AS BINARY))`;
  // A FLOAT is printed with six digits, which would not give it back.
  return `CAST(${quoted(name)}${type === 'float' ? ' + 0e0' : ''} AS CHAR)`;
}

function literal([{ type }, cell]: [SqlColumn, Cell]): string {
  return cell !== null && BYTES.test(type) ? `UNHEX(${escape(cell)})` : escape(cell);
}

export function selectAll({ sql, columns }: SqlTable): string {
  const keys = columns.filter(({ isKey }) => isKey).map(({ name }) => quoted(name));
  const order = keys.length > 0 ? `ORDER BY ${keys.join()}` : '';
  return `SELECT ${columns.map(textOf).join()} FROM ${sql} ${order}`;
}

/**
 * Gives one row that changes whenever a table's rows do. CHECKSUM TABLE adds up the rows' CRCs, in
 * which the same change to two rows cancels out as often as once in 500 times. A CRC of digits does not.
 */
export function versionOf({ sql, columns }: Pick<SqlTable, 'sql' | 'columns'>): string {
  const cells = columns.map((column) => {
    const bytes = BYTES.test(column.type)
      ? `CAST(${quoted(column.name)} AS BINARY)`
      : textOf(column);
    return `IFNULL(CRC32(${bytes}), -1)`;
  });
  const sum = `SUM(CRC32(CONCAT_WS(' ', ${['0', ...cells].join()})))`;
  return `SELECT ${escape(sql)}, CONCAT_WS(' ', COUNT(*), ${sum}) FROM ${sql}`;
}

export function sizeOf({ sql, columns }: SqlTable): string {
  const widths = columns.map(({ name }) => `IFNULL(LENGTH(${quoted(name)}), 0)`);
  return `SELECT COUNT(*), SUM(${widths.join(' + ')}) FROM ${sql}`;
}

/** With no primary key, rows may be equal, and the condition holds for all of them. */
function isRow({ columns }: SqlTable, row: StoredRow): string {
  const byKey = keyCellsOf(row, columns).map(
    (cell) => `${quoted(cell[0].name)} = ${literal(cell)}`,
  );
  const byValue = cellsOf(row, columns).map(
    ([column, cell]) => `CAST(${textOf(column)} AS BINARY) <=> ${escape(cell)}`,
  );
  return (byKey.length > 0 ? byKey : byValue).join(' AND ');
}

export const remove = (table: SqlTable, row: StoredRow): string =>
  `DELETE FROM ${table.sql} WHERE ${isRow(table, row)} LIMIT 1`;

/** Makes a row due if its time is more than a second away. A number counts seconds since 1970. */
export function hastening(table: SqlTable, { name, type }: SqlColumn, row: StoredRow): string[] {
  const isTime = type === 'datetime' || type === 'timestamp';
  if (!isTime && !/^(big)?int$/.test(type)) return [];
  const [now, soon] = isTime
    ? ['NOW()', 'NOW() + INTERVAL 1 SECOND']
    : ['UNIX_TIMESTAMP()', 'UNIX_TIMESTAMP() + 1'];
  const isAhead = `${quoted(name)} > ${soon}`;
  return [
    `UPDATE ${table.sql} SET ${quoted(name)} = ${now} WHERE ${isAhead} AND ${isRow(table, row)}`,
  ];
}

export function insert({ sql, columns }: SqlTable, row: StoredRow): string {
  const cells = storedCellsOf(row, columns);
  const names = cells.map(([{ name }]) => quoted(name));
  return `INSERT INTO ${sql} (${names.join()}) VALUES (${cells.map(literal).join()})`;
}

export function valueOf(text: string, type: string): unknown {
  if (type === 'bit') return integerOf(BigInt(`0x0${text}`).toString());
  if (BYTES.test(type)) return digestOf(Buffer.from(text, 'hex'));
  if (/int$|^year$/.test(type)) return integerOf(text);
  if (type === 'float') return floatOf(Number(text).toPrecision(7));
  if (type === 'double') return floatOf(text);
  if (type === 'datetime' || type === 'timestamp') return isoTimeOf(text);
  if (type === 'json') return jsonOf(text);
  // MariaDB's JSON is another name for LONGTEXT.
  return type === 'longtext' ? jsonOrText(text) : text;
}
