import type { Document } from 'bson';
import { type Flow, Unreadable } from '../ordered/flow';
import { bson } from '../libraries';

const HEADER_LENGTH = 16;
/** The server's own limit. */
const LONGEST_MESSAGE = 48_000_000;

const OP_REPLY = 1;
const OP_QUERY = 2004;
const OP_COMPRESSED = 2012;
const OP_MSG = 2013;

const CHECKSUM_PRESENT = 1;
const MORE_TO_COME = 2;
const BODY_SECTION = 0;
const SEQUENCE_SECTION = 1;

/** The documents of a message, still encoded. */
export interface Sections {
  body: Buffer;
  /** Lists that belong in the body under these names, and travel beside it. */
  sequences: Map<string, Buffer>;
}

/** A whole message, which its flow withholds. Its session is named last, so a part would not do. */
export interface MongoMessage {
  id: number;
  responseTo: number;
  size: number;
  /** From a client: it expects no reply. From a server: another reply follows unasked. */
  moreToCome: boolean;
  /** Null for the legacy forms, which since MongoDB 5.1 carry nothing but the first hello. */
  sections: Sections | null;
}

/** Judges a client's first bytes: the header of a short message that answers no other. */
export function isOpening(bytes: Buffer): 'yes' | 'no' | 'need-more' {
  if (bytes.subarray(2, 4).some(Boolean) || bytes.subarray(8, 12).some(Boolean)) return 'no';
  if (bytes.length >= 2 && bytes.readUInt16LE(0) <= HEADER_LENGTH) return 'no';
  if (bytes.length < HEADER_LENGTH) return 'need-more';
  return [OP_QUERY, OP_MSG].includes(bytes.readInt32LE(12)) ? 'yes' : 'no';
}

export async function readMongoMessage(flow: Flow): Promise<MongoMessage> {
  const header = await flow.read(HEADER_LENGTH);
  const size = header.readInt32LE(0);
  const opCode = header.readInt32LE(12);
  if (opCode === OP_COMPRESSED) throw new Unreadable('MongoDB compression');
  if (![OP_MSG, OP_QUERY, OP_REPLY].includes(opCode)) throw malformed();
  if (size < HEADER_LENGTH + 4 || size > LONGEST_MESSAGE) throw malformed();
  const content = await flow.read(size - HEADER_LENGTH);
  const message = { id: header.readInt32LE(4), responseTo: header.readInt32LE(8), size };
  if (opCode !== OP_MSG) return { ...message, moreToCome: false, sections: null };
  const flags = content.readUInt32LE(0);
  const sections = sectionsIn(content.subarray(4, flags & CHECKSUM_PRESENT ? -4 : undefined));
  return { ...message, moreToCome: Boolean(flags & MORE_TO_COME), sections };
}

export function encodeMessage(id: number, responseTo: number, body: Document): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEADER_LENGTH + 5), bson().serialize(body)]);
  bytes.writeInt32LE(bytes.length, 0);
  bytes.writeInt32LE(id, 4);
  bytes.writeInt32LE(responseTo, 8);
  bytes.writeInt32LE(OP_MSG, 12);
  return bytes;
}

/** 64-bit integers stay exact. The documents in a cursor's batch stay encoded. */
export function decode(document: Uint8Array): Document {
  try {
    return bson().deserialize(document, {
      useBigInt64: true,
      bsonRegExp: true,
      validation: { utf8: false },
      fieldsAsRaw: { firstBatch: true, nextBatch: true },
    });
  } catch {
    throw malformed();
  }
}

/** The name of a document's first field, which in a command is the command's. */
export function firstName(document: Buffer): string {
  return document.toString('utf8', 5, Math.max(5, document.indexOf(0, 5)));
}

/** The first documents of a sequence. */
export function documentsIn(sequence: Buffer, most: number): Document[] {
  const documents: Document[] = [];
  for (let at = 0; at < sequence.length && documents.length < most;) {
    const document = sized(sequence, at);
    documents.push(decode(document));
    at += document.length;
  }
  return documents;
}

function sectionsIn(bytes: Buffer): Sections {
  const sequences = new Map<string, Buffer>();
  let body: Buffer | undefined;
  for (let at = 0; at < bytes.length;) {
    const section = sized(bytes, at + 1);
    if (bytes[at] === BODY_SECTION) body = section;
    else if (bytes[at] === SEQUENCE_SECTION) {
      const nameEnd = section.indexOf(0, 4);
      if (nameEnd < 0) throw malformed();
      sequences.set(section.toString('utf8', 4, nameEnd), section.subarray(nameEnd + 1));
    }
    at += 1 + section.length;
  }
  if (!body) throw malformed();
  return { body, sequences };
}

/** Documents and sections start with their own length. */
function sized(bytes: Buffer, at: number): Buffer {
  const length = at + 4 <= bytes.length ? bytes.readInt32LE(at) : 0;
  if (length < 5 || at + length > bytes.length) throw malformed();
  return bytes.subarray(at, at + length);
}

function malformed(): Unreadable {
  return new Unreadable('malformed MongoDB');
}
