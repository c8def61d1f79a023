import { type Flow, Unreadable } from '../ordered/flow';
import { AmqpFields } from './fields';

// AMQP 0-9-1 §4.2.3: a type, a channel and a size, then the payload and an end marker.
const HEAD_SIZE = 7;
const FRAME_END = 0xce;
/** RabbitMQ's limit is 128 KiB unless it is raised. */
const LARGEST_PAYLOAD = 16 * 1024 * 1024;

export const FRAME_TYPES = { method: 1, header: 2, body: 3, heartbeat: 8 };

const id = (classId: number, methodId: number): number => classId * 0x10000 + methodId;

/** The methods that the relay acts on. All others pass unread. */
export const METHODS = {
  connectionStartOk: id(10, 11),
  connectionSecureOk: id(10, 21),
  connectionTuneOk: id(10, 31),
  connectionOpen: id(10, 40),
  connectionOpenOk: id(10, 41),
  connectionClose: id(10, 50),
  connectionCloseOk: id(10, 51),
  channelOpen: id(20, 10),
  channelClose: id(20, 40),
  channelCloseOk: id(20, 41),
  queueDeclare: id(50, 10),
  queuePurge: id(50, 30),
  queuePurgeOk: id(50, 31),
  consume: id(60, 20),
  consumeOk: id(60, 21),
  cancel: id(60, 30),
  cancelOk: id(60, 31),
  publish: id(60, 40),
  return: id(60, 50),
  deliver: id(60, 60),
  get: id(60, 70),
  getOk: id(60, 71),
  getEmpty: id(60, 72),
  ack: id(60, 80),
  reject: id(60, 90),
  recoverAsync: id(60, 100),
  recover: id(60, 110),
  recoverOk: id(60, 111),
  nack: id(60, 120),
  confirmSelect: id(85, 10),
};

export interface AmqpFrame {
  type: number;
  channel: number;
  /** One of `METHODS` or another, in a method frame. */
  method?: number;
  /** After the method's id, if there is one. */
  payload: Buffer;
  /** The whole frame, as it came. */
  bytes: Buffer;
}

/** Reads the next frame, and takes it out of the flow. */
export async function takeFrame(flow: Flow): Promise<AmqpFrame> {
  const head = await flow.read(HEAD_SIZE);
  const type = head.readUInt8();
  const size = head.readUInt32BE(3);
  const isMethod = type === FRAME_TYPES.method;
  const known = Object.values(FRAME_TYPES).includes(type);
  if (!known || size > LARGEST_PAYLOAD || (isMethod && size < 4)) {
    throw new Unreadable('malformed AMQP');
  }
  const rest = await flow.read(size + 1);
  if (rest[size] !== FRAME_END) throw new Unreadable('malformed AMQP');
  return {
    type,
    channel: head.readUInt16BE(1),
    method: isMethod ? rest.readUInt32BE() : undefined,
    payload: rest.subarray(isMethod ? 4 : 0, size),
    bytes: flow.take(),
  };
}

export function methodFrame(channel: number, method: number, ...fields: Buffer[]): Buffer {
  const payload = Buffer.concat(fields);
  const head = Buffer.alloc(HEAD_SIZE + 4);
  head.writeUInt8(FRAME_TYPES.method);
  head.writeUInt16BE(channel, 1);
  head.writeUInt32BE(4 + payload.length, 3);
  head.writeUInt32BE(method, HEAD_SIZE);
  return Buffer.concat([head, payload, Buffer.of(FRAME_END)]);
}

/** Closes a channel, or with channel 0 the connection. */
export function closeFrame(channel: number, code: number, text: string): Buffer {
  const reason = Buffer.from(text);
  const head = Buffer.of(code >> 8, code & 0xff, reason.length);
  const method = channel === 0 ? METHODS.connectionClose : METHODS.channelClose;
  const failedMethod = Buffer.alloc(4);
  if (code !== 200) failedMethod.writeUInt32BE(METHODS.publish);
  return methodFrame(channel, method, head, reason, failedMethod);
}

/** An ack, a nack or a reject, whether of a publish or of a delivery. */
export interface Acknowledgement {
  result: 'ACK' | 'REJECT' | 'REQUEUE';
  tag: number;
  /** It covers every earlier tag too; with tag 0, all. */
  multiple: boolean;
}

export function readAcknowledgement({ method, payload }: AmqpFrame): Acknowledgement {
  const fields = new AmqpFields(payload);
  const tag = fields.longLong();
  const [first = false, second = false] = fields.bits();
  if (method === METHODS.ack) return { result: 'ACK', tag, multiple: first };
  const [multiple, requeue] = method === METHODS.nack ? [first, second] : [false, first];
  return { result: requeue ? 'REQUEUE' : 'REJECT', tag, multiple };
}

/** For one tag alone. */
export function acknowledgementFrame(
  channel: number,
  tag: number,
  result: Acknowledgement['result'],
): Buffer {
  const fields = Buffer.alloc(9);
  fields.writeBigUInt64BE(BigInt(tag));
  if (result === 'REQUEUE') fields.writeUInt8(0b10, 8);
  return methodFrame(channel, result === 'ACK' ? METHODS.ack : METHODS.nack, fields);
}

/** Removes what an acknowledgement covers from a map whose tags were added in rising order. */
export function takeCovered<T>(
  waiting: Map<number, T>,
  { tag, multiple }: Acknowledgement,
): [tag: number, value: T][] {
  const covered: [number, T][] = [];
  if (multiple) {
    for (const entry of waiting) {
      if (tag !== 0 && entry[0] > tag) break;
      covered.push(entry);
    }
  } else if (waiting.has(tag)) covered.push([tag, waiting.get(tag) as T]);
  for (const [each] of covered) waiting.delete(each);
  return covered;
}
