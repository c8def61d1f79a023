import { CAPTURE_LIMIT } from '../../../wire/call';
import { type Flow, Unreadable } from '../ordered/flow';

/** The start of a message, which its flow withholds. */
export interface PostgresMessage {
  type: string;
  /** At most `CAPTURE_LIMIT` bytes. */
  body: Buffer;
  /** How many more bytes of it are still to be read. */
  rest: number;
  size: number;
}

/** `types` lists those that may travel in this direction. */
export async function readMessage(flow: Flow, types: string): Promise<PostgresMessage> {
  const type = String.fromCharCode(await flow.peek());
  if (!types.includes(type)) throw new Unreadable('malformed PostgreSQL');
  const length = (await flow.read(5)).readInt32BE(1) - 4;
  if (length < 0) throw new Unreadable('malformed PostgreSQL');
  const body = await flow.read(Math.min(length, CAPTURE_LIMIT));
  return { type, body, rest: length - body.length, size: length + 5 };
}

export function encode(type: string, body: string): Buffer {
  const bytes = Buffer.from(`${type}\0\0\0\0${body}`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** Reads a message's fields in turn. A body may have been cut short: missing fields are empty. */
export class FieldReader {
  private offset = 0;

  constructor(private readonly body: Buffer) {}

  get exhausted(): boolean {
    return this.offset >= this.body.length;
  }

  bytes(length: number): Buffer {
    return this.body.subarray(this.offset, (this.offset += length));
  }

  string(): string {
    const end = this.body.indexOf(0, this.offset);
    const text = this.bytes((end < 0 ? this.body.length : end) - this.offset).toString();
    this.offset += 1;
    return text;
  }

  int(width: 2 | 4): number {
    const bytes = this.bytes(width);
    return bytes.length === width ? bytes.readIntBE(0, width) : 0;
  }

  /** A parameter or a column's value. Null is SQL's NULL. */
  value(): Buffer | null {
    const length = this.int(4);
    return length < 0 ? null : this.bytes(length);
  }

  list<Item>(item: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.int(2) & 0xffff; left > 0 && !this.exhausted; left--) items.push(item());
    return items;
  }
}
