import { isUtf8 } from 'node:buffer';
import type { Reader } from 'protobufjs/light';
import { protobuf } from '../libraries';

const WIRE_TYPE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 };
const DEEPEST = 16;
const CONTROL = /[^\P{Cc}\t\n\r]/u;

/**
 * A protobuf message without its schema: `{"1": "A1", "2": 1000}`. The wire does not tell text
 * from a nested message, nor a float from an integer, so those are guesses. Null if it is no message.
 */
export function fieldsByNumber(bytes: Buffer, depth = 0): Record<number, unknown> | null {
  const fields: Record<number, unknown> = {};
  const reader = protobuf().Reader.create(bytes);
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const number = tag >>> 3;
      const value = number === 0 ? undefined : readValue(reader, tag & 7, depth);
      if (value === undefined || reader.pos > reader.len) return null;
      const earlier = fields[number];
      if (Array.isArray(earlier)) earlier.push(value);
      else fields[number] = earlier === undefined ? value : [earlier, value];
    }
  } catch {
    return null;
  }
  return fields;
}

function readValue(reader: Reader, wireType: number, depth: number): unknown {
  const take = (length: number): Buffer => {
    const from = reader.pos;
    return reader.buf.subarray(from, reader.skip(length).pos) as Buffer;
  };
  switch (wireType) {
    case WIRE_TYPE.varint:
      return integer(reader.int64().toString());
    case WIRE_TYPE.fixed64: {
      const bytes = take(8);
      return plausible(bytes.readDoubleLE()) ?? integer(String(bytes.readBigInt64LE()));
    }
    case WIRE_TYPE.fixed32: {
      const bytes = take(4);
      return plausible(Number(bytes.readFloatLE().toPrecision(7))) ?? bytes.readInt32LE();
    }
    case WIRE_TYPE.delimited:
      return delimited(reader.bytes() as Buffer, depth);
    default:
      return undefined;
  }
}

function delimited(bytes: Buffer, depth: number): unknown {
  const decoded = isUtf8(bytes) ? bytes.toString() : null;
  const text = decoded === null || CONTROL.test(decoded) ? null : decoded;
  // A nested message whose first field is a long string looks like text that starts with a newline.
  if (text !== null && text[0] !== '\n') return text;
  const nested = depth < DEEPEST ? fieldsByNumber(bytes, depth + 1) : null;
  return nested ?? text ?? bytes.toString('base64');
}

function integer(digits: string): number | string {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
}

function plausible(float: number): number | undefined {
  return Math.abs(float) > 1e-9 && Math.abs(float) < 1e15 ? float : undefined;
}
