import { showBytes, type ShownValue } from '../sql/values';
import { type FieldType, isSet, readBinary } from './binary';
import type { Capabilities } from './handshake';
import { PacketFields } from './packets';

const UNSIGNED_FLAG = 0x20;
/** A binary row's bitmap of nulls starts with two bits that mean nothing. */
const FIRST_NULL_BIT = 2;

export interface Column extends FieldType {
  name: string;
}

export function columnIn(definition: Buffer, { extendedColumns }: Capabilities): Column {
  const fields = new PacketFields(definition);
  // The catalogue, the schema, and the table as named here and as created.
  for (let skipped = 0; skipped < 4; skipped++) fields.counted();
  const name = fields.counted().toString();
  // The column as created.
  fields.counted();
  if (extendedColumns) fields.counted();
  // The length of what follows, the character set and the column's width.
  fields.bytes(7);
  return { name, code: fields.int(1), unsigned: Boolean(fields.int(2) & UNSIGNED_FLAG) };
}

export function textRow(row: Buffer): ShownValue[] {
  const fields = new PacketFields(row);
  const values: ShownValue[] = [];
  while (!fields.exhausted) values.push(showBytes(fields.nullable()));
  return values;
}

export function binaryRow(row: Buffer, columns: Column[]): ShownValue[] {
  const fields = new PacketFields(row, 1);
  const nulls = fields.bytes(Math.ceil((columns.length + FIRST_NULL_BIT) / 8));
  return columns.map((column, index) => {
    if (isSet(nulls, index + FIRST_NULL_BIT)) return null;
    return fields.exhausted ? '…' : readBinary(fields, column);
  });
}
