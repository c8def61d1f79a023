import { createHash } from 'node:crypto';
import type { Type } from 'protobufjs/light';
import { CAPTURE_LIMIT, EXACT_REPLY_LIMIT } from '../../../wire/call';
import { decode } from '../../recording/content-coding';
import { fieldsByNumber } from './field-numbers';
import type { Http2Head } from './head';
import type { Http2Message } from './inflow';

/** A flag for compression, then the length. */
const PREFIX = 5;
const AS_JSON = { longs: String, enums: String, bytes: String, json: true };

interface Frame {
  compressed: boolean;
  length: number;
  /** Shorter than `length` when the body stops inside this message. */
  bytes: Buffer;
}

export function framesOf(body: Buffer): Frame[] {
  const frames: Frame[] = [];
  for (let at = 0; at + PREFIX <= body.length;) {
    const length = body.readUInt32BE(at + 1);
    const bytes = body.subarray(at + PREFIX, at + PREFIX + length);
    frames.push({ compressed: body[at] === 1, length, bytes });
    at += PREFIX + length;
  }
  return frames;
}

export function frame(bytes: Buffer): Buffer {
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

/** The message of a body, or the list of them, for evidence. */
export function messagesAsJson({ head, body }: Http2Message, type: Type | undefined): string {
  return asJson(head, body, type, CAPTURE_LIMIT, ({ length }) => `[message of ${length} bytes]`);
}

/** The same for comparison, where a message that cannot be read must still differ from others. */
export function wholeMessagesAsJson(
  { head, whole }: Http2Message,
  type: Type | undefined,
): string | undefined {
  const digest = ({ bytes }: Frame): string => createHash('sha256').update(bytes).digest('hex');
  return whole && asJson(head, whole.bytes, type, EXACT_REPLY_LIMIT, digest);
}

function asJson(
  head: Http2Head,
  body: Buffer,
  type: Type | undefined,
  limit: number,
  unread: (frame: Frame) => string,
): string {
  let room = limit;
  const messages = framesOf(body).map((frame) => {
    const { compressed, length, bytes } = frame;
    if (bytes.length < length || room <= 0) return unread(frame);
    const plain = decode(bytes, compressed ? (head.get('grpc-encoding') ?? '') : 'identity', limit);
    if (length > 0 && (!plain || plain.truncated)) return unread(frame);
    room -= plain?.bytes.length ?? 0;
    return read(plain?.bytes ?? bytes, head.get('content-type'), type) ?? unread(frame);
  });
  if (messages.length === 0) return '';
  return JSON.stringify(messages.length === 1 ? messages[0] : messages);
}

function read(bytes: Buffer, contentType: string | undefined, type: Type | undefined): unknown {
  try {
    if (contentType?.endsWith('+json')) return JSON.parse(bytes.toString());
    if (type) return type.toObject(type.decode(bytes), AS_JSON);
  } catch {
    // The message is not what its type says, which is worth seeing too.
  }
  return fieldsByNumber(bytes);
}
