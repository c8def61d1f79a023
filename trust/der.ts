// As much of DER (X.690) as certificates need. The libraries for it take a third of a second to load.

export const TAG = {
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  objectId: 0x06,
  utf8String: 0x0c,
  utcTime: 0x17,
  sequence: 0x30,
  set: 0x31,
} as const;

export interface DerValue {
  tag: number;
  content: Buffer;
  /** With its tag and length. */
  bytes: Buffer;
}

/** The value that these bytes start with. Throws a RangeError if there is none. */
export function decodeDer(bytes: Buffer): DerValue {
  const first = bytes.readUInt8(1);
  const lengthSize = first < 0x80 ? 0 : first - 0x80;
  const start = 2 + lengthSize;
  const end = start + (first < 0x80 ? first : bytes.readUIntBE(2, lengthSize));
  if (end > bytes.length) throw new RangeError('A DER value is cut short.');
  return {
    tag: bytes.readUInt8(0),
    content: bytes.subarray(start, end),
    bytes: bytes.subarray(0, end),
  };
}

export function partsOf({ content }: DerValue): DerValue[] {
  const parts = [];
  for (let at = 0; at < content.length;) {
    const part = decodeDer(content.subarray(at));
    parts.push(part);
    at += part.bytes.length;
  }
  return parts;
}

/** A part of a part, by their positions. Throws a RangeError if there is none. */
export function partAt(value: DerValue, ...positions: number[]): DerValue {
  return positions.reduce((outer, position) => {
    const part = partsOf(outer).at(position);
    if (!part) throw new RangeError('A DER value lacks a part.');
    return part;
  }, value);
}

export function encodeDer(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  if (content.length < 0x80) return Buffer.concat([Buffer.of(tag, content.length), content]);
  const lengthSize = Math.ceil(content.length.toString(16).length / 2);
  const length = Buffer.alloc(lengthSize);
  length.writeUIntBE(content.length, 0, lengthSize);
  return Buffer.concat([Buffer.of(tag, 0x80 + lengthSize), length, content]);
}

export const sequence = (...parts: Buffer[]): Buffer => encodeDer(TAG.sequence, ...parts);

/** `hex` is its encoded content. */
export const objectId = (hex: string): Buffer => encodeDer(TAG.objectId, Buffer.from(hex, 'hex'));
