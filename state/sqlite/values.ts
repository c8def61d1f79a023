// A cell is an SQL literal: it keeps its value's type, which in SQLite need not be its column's.
import { digestOf, floatOf, integerOf, isoTimeOf, jsonOrText } from '../values';

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** `quote` would end a text at its first zero byte. */
export const literalOfColumn = (column: string): string =>
  `CASE WHEN typeof(${column}) = 'text' AND instr(${column}, char(0))
   THEN 'CAST(' || quote(CAST(${column} AS BLOB)) || ' AS TEXT)' ELSE quote(${column}) END`;

export function valueOf(cell: string): unknown {
  if (cell === 'NULL') return null;
  if (cell.startsWith("'")) return jsonOrText(isoTimeOf(cell.slice(1, -1).replaceAll("''", "'")));
  const [, isText, hex] = /^(CAST\()?X'([\dA-F]*)'/.exec(cell) ?? [];
  if (hex === undefined) return /^-?\d+$/.test(cell) ? integerOf(cell) : floatOf(cell);
  const bytes = Buffer.from(hex, 'hex');
  return isText ? bytes.toString() : digestOf(bytes);
}
