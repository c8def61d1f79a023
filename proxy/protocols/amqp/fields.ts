import { Unreadable } from '../ordered/flow';

const DEEPEST_TABLE = 32;

/** Reads a frame's payload field by field. AMQP 0-9-1 §4.2.5. */
export class AmqpFields {
  private at = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly depth = 0,
  ) {
    if (depth > DEEPEST_TABLE) throw new Unreadable('malformed AMQP');
  }

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw new Unreadable('malformed AMQP');
    return this.bytes.subarray(this.at, (this.at += length));
  }

  octet(): number {
    return this.take(1).readUInt8();
  }

  short(): number {
    return this.take(2).readUInt16BE();
  }

  longLong(): number {
    return Number(this.take(8).readBigUInt64BE());
  }

  shortString(): string {
    return this.take(this.octet()).toString();
  }

  /** Consecutive bits share one octet, from its lowest. */
  bits(): boolean[] {
    const octet = this.octet();
    return [1, 2, 4, 8, 16].map((mask) => (octet & mask) !== 0);
  }

  table(): [name: string, value: unknown][] {
    return this.nested((inner) => [inner.shortString(), inner.value()]);
  }

  private longString(): Buffer {
    return this.take(this.take(4).readUInt32BE());
  }

  private nested<T>(item: (inner: AmqpFields) => T): T[] {
    const inner = new AmqpFields(this.longString(), this.depth + 1);
    const items: T[] = [];
    while (inner.at < inner.bytes.length) items.push(item(inner));
    return items;
  }

  /** The types are RabbitMQ's, which differ from the specification's: see its errata, §3. */
  private value(): unknown {
    const type = String.fromCharCode(this.octet());
    const number = NUMBERS[type];
    if (number) return number.read(this.take(number.size));
    if (type === 't') return this.octet() !== 0;
    if (type === 'S') return this.longString().toString();
    if (type === 'x') return `[binary, ${this.longString().length} bytes]`;
    if (type === 'A') return this.nested((inner) => inner.value());
    if (type === 'F') return Object.fromEntries(this.table());
    if (type === 'V') return null;
    throw new Unreadable('malformed AMQP');
  }
}

const NUMBERS: Record<string, { size: number; read(bytes: Buffer): number | string }> = {
  b: { size: 1, read: (bytes) => bytes.readInt8() },
  B: { size: 1, read: (bytes) => bytes.readUInt8() },
  s: { size: 2, read: (bytes) => bytes.readInt16BE() },
  u: { size: 2, read: (bytes) => bytes.readUInt16BE() },
  I: { size: 4, read: (bytes) => bytes.readInt32BE() },
  i: { size: 4, read: (bytes) => bytes.readUInt32BE() },
  l: { size: 8, read: (bytes) => String(bytes.readBigInt64BE()) },
  L: { size: 8, read: (bytes) => String(bytes.readBigInt64BE()) },
  T: { size: 8, read: (bytes) => String(bytes.readBigUInt64BE()) },
  f: { size: 4, read: (bytes) => bytes.readFloatBE() },
  d: { size: 8, read: (bytes) => bytes.readDoubleBE() },
  D: { size: 5, read: (bytes) => bytes.readInt32BE(1) / 10 ** bytes.readUInt8() },
};
