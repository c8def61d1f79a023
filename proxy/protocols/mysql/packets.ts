import { CAPTURE_LIMIT } from '../../../wire/call';
import type { Flow } from '../ordered/flow';

export const HEADER_LENGTH = 4;
/** A packet of exactly this length is continued by the next. */
export const LONGEST_PACKET = 0xffffff;

/** The first byte of the server's packets that are not data. */
export const OK = 0x00;
export const SEND_FILE = 0xfb;
export const EOF = 0xfe;
export const ERR = 0xff;

/** The start of a packet, which its flow withholds. */
export interface Packet {
  /** Counts the packets of both ends, from 0 at each command. */
  sequence: number;
  /** At most `CAPTURE_LIMIT` bytes. */
  body: Buffer;
  length: number;
}

export async function readPacket(flow: Flow): Promise<Packet> {
  const header = await flow.read(HEADER_LENGTH);
  const length = header.readUIntLE(0, 3);
  const body = await flow.read(Math.min(length, CAPTURE_LIMIT));
  return { sequence: header.readUInt8(3), body, length };
}

/**
 * Reads the rest of a packet and of those that continue it. `forward` is called after each piece,
 * the start included. Gives the last packet's sequence number.
 */
export async function finishPacket(
  flow: Flow,
  first: Packet,
  forward: () => unknown,
): Promise<number> {
  for (let packet = first; ; packet = await readPacket(flow)) {
    await forward();
    const rest = packet.length - packet.body.length;
    if (rest > 0) await flow.stream(rest, forward);
    if (packet.length < LONGEST_PACKET) return packet.sequence;
  }
}

export function headerOf(length: number, sequence: number): Buffer {
  const header = Buffer.alloc(HEADER_LENGTH);
  header.writeUIntLE(length, 0, 3);
  header.writeUInt8(sequence & 0xff, 3);
  return header;
}

export function encodePacket(body: Buffer, sequence = 0): Buffer {
  return Buffer.concat([headerOf(body.length, sequence), body]);
}

/** Reads a packet's fields in turn. A body may have been cut short: missing fields are empty. */
export class PacketFields {
  constructor(
    private readonly body: Buffer,
    public offset = 0,
  ) {}

  get exhausted(): boolean {
    return this.offset >= this.body.length;
  }

  bytes(length: number): Buffer {
    return this.body.subarray(this.offset, (this.offset += length));
  }

  rest(): Buffer {
    return this.bytes(this.body.length);
  }

  int(width: number): number {
    const bytes = this.bytes(width);
    return bytes.length === width ? bytes.readUIntLE(0, width) : 0;
  }

  /** A "length-encoded integer". */
  count(): number {
    const first = this.int(1);
    if (first === 0xfc) return this.int(2);
    if (first === 0xfd) return this.int(3);
    if (first === 0xfe) return this.int(4) + this.int(4) * 2 ** 32;
    return first;
  }

  /** A "length-encoded string". */
  counted(): Buffer {
    return this.bytes(this.count());
  }

  /** A value in a text row, where 0xFB is SQL's NULL. */
  nullable(): Buffer | null {
    if (this.body[this.offset] !== 0xfb) return this.counted();
    this.offset += 1;
    return null;
  }
}
