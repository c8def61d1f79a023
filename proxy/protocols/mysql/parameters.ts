import type { ShownValue } from '../sql/values';
import { type FieldType, isSet, readBinary } from './binary';
import type { PacketFields } from './packets';

const UNSIGNED = 0x80;

/** The types of a statement's parameters, which a client need send only when they change. */
export interface Binding {
  types: FieldType[];
  /** As they were sent. */
  bytes: Buffer;
}

/** The part of an Execute, or of a query's attributes, that comes before the values. */
export interface ParameterHead {
  nulls: Buffer;
  /** Where the byte is that says whether types follow. */
  flagAt: number;
  binding?: Binding;
}

export function readParameterHead(
  fields: PacketFields,
  count: number,
  named: boolean,
): ParameterHead {
  const nulls = fields.bytes(Math.ceil(count / 8));
  const flagAt = fields.offset;
  return { nulls, flagAt, binding: fields.int(1) ? readBinding(fields, count, named) : undefined };
}

export function readBinding(fields: PacketFields, count: number, named: boolean): Binding {
  const start = fields.offset;
  const types: FieldType[] = [];
  while (types.length < count && !fields.exhausted) {
    types.push({ code: fields.int(1), unsigned: Boolean(fields.int(1) & UNSIGNED) });
    if (named) fields.counted();
  }
  const length = fields.offset - start;
  fields.offset = start;
  // A copy, because a statement outlives the buffer that its packet arrived in.
  return { types, bytes: Buffer.from(fields.bytes(length)) };
}

/** `sentAhead` has the values that came as long data, and so are not in the packet. */
export function readValues(
  fields: PacketFields,
  types: FieldType[],
  nulls: Buffer,
  sentAhead?: Map<number, ShownValue>,
): ShownValue[] {
  return types.map((type, index) => {
    const ahead = sentAhead?.get(index);
    if (ahead !== undefined) return ahead;
    if (isSet(nulls, index)) return null;
    return fields.exhausted ? '…' : readBinary(fields, type);
  });
}

/** The rows of MariaDB's bulk Execute, one after the other. Each value follows an indicator. */
export function readBulkValues(
  fields: PacketFields,
  types: FieldType[],
  most: number,
): ShownValue[] {
  const values: ShownValue[] = [];
  while (types.length > 0 && values.length < most && !fields.exhausted) {
    for (const type of types) values.push(fields.int(1) === 0 ? readBinary(fields, type) : null);
  }
  return values;
}
