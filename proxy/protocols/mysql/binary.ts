import { showBytes, type ShownValue } from '../sql/values';
import { PacketFields } from './packets';

/** The type of a parameter or column. */
export interface FieldType {
  code: number;
  unsigned: boolean;
}

const FLOAT = 4;
const DOUBLE = 5;
const NULL = 6;
const TIMESTAMP = 7;
const DATE = 10;
const TIME = 11;
const DATETIME = 12;
/** TINY, SHORT, LONG, LONGLONG, INT24 and YEAR. */
const INTEGER_WIDTHS: Record<number, number> = { 1: 1, 2: 2, 3: 4, 8: 8, 9: 4, 13: 2 };

/** Reads one value of the binary protocol, and writes it as the text protocol would. */
export function readBinary(fields: PacketFields, { code, unsigned }: FieldType): ShownValue {
  const width = INTEGER_WIDTHS[code];
  if (width) return integer(fixed(fields, width), unsigned);
  if (code === FLOAT) return String(Number(fixed(fields, 4).readFloatLE().toPrecision(7)));
  if (code === DOUBLE) return String(fixed(fields, 8).readDoubleLE());
  if (code === NULL) return null;
  const bytes = fields.counted();
  if (code === DATE) return date(new PacketFields(bytes));
  if (code === DATETIME || code === TIMESTAMP) return dateAndTime(new PacketFields(bytes));
  if (code === TIME) return duration(new PacketFields(bytes));
  return showBytes(bytes);
}

export function isSet(bitmap: Buffer, bit: number): boolean {
  return Boolean((bitmap[bit >> 3] ?? 0) & (1 << (bit & 7)));
}

function fixed(fields: PacketFields, width: number): Buffer {
  return Buffer.concat([fields.bytes(width)], width);
}

function integer(bytes: Buffer, unsigned: boolean): string {
  if (bytes.length === 8)
    return String(unsigned ? bytes.readBigUInt64LE() : bytes.readBigInt64LE());
  return String(unsigned ? bytes.readUIntLE(0, bytes.length) : bytes.readIntLE(0, bytes.length));
}

function date(fields: PacketFields): string {
  return [digits(fields.int(2), 4), digits(fields.int(1)), digits(fields.int(1))].join('-');
}

function dateAndTime(fields: PacketFields): string {
  return `${date(fields)} ${clock(fields, 0)}`;
}

function duration(fields: PacketFields): string {
  const sign = fields.int(1) ? '-' : '';
  return sign + clock(fields, fields.int(4));
}

/** Trailing parts that are zero are left out on the wire. */
function clock(fields: PacketFields, days: number): string {
  const parts = [24 * days + fields.int(1), fields.int(1), fields.int(1)];
  const microseconds = fields.int(4);
  const fraction = microseconds ? `.${digits(microseconds, 6)}` : '';
  return parts.map((part) => digits(part)).join(':') + fraction;
}

function digits(value: number, width = 2): string {
  return String(value).padStart(width, '0');
}
