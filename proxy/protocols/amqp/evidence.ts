import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import type { ReplyClass } from '../../../wire/call';
import { deliveryOperation, queueingOperation } from '../../../wire/protocols/jobs';
import type { CallHead, Capture, ReplyCapture } from '../../recording/tap';
import { clip, TEXT_BUDGET } from '../ordered/evidence';
import { AmqpFields } from './fields';
import type { AmqpMessage } from './lane';

export interface MessageAddress {
  exchange: string;
  routingKey: string;
  /** Only for a delivery. */
  queue?: string;
}

/** The properties of the class `basic`, in the order of their flags, from the highest bit. */
const PROPERTIES: [name: string, type: 'shortString' | 'table' | 'octet' | 'longLong'][] = [
  ['content_type', 'shortString'],
  ['content_encoding', 'shortString'],
  ['headers', 'table'],
  ['delivery_mode', 'octet'],
  ['priority', 'octet'],
  ['correlation_id', 'shortString'],
  ['reply_to', 'shortString'],
  ['expiration', 'shortString'],
  ['message_id', 'shortString'],
  ['timestamp', 'longLong'],
  ['type', 'shortString'],
  ['user_id', 'shortString'],
  ['app_id', 'shortString'],
];

const MOST_HEADERS = 64;
const LONGEST_HEADER = 1024;
/** Names that the broker makes up, anew for each connection. */
const GENERATED_NAME = /^(amq\.gen-.*|amq\.rabbitmq\.reply-to.*)$/s;
/** Celery's workers send their heartbeats, events and remote control through these. */
const BOOKKEEPING_EXCHANGE = /^celeryev$|\.pidbox$/;

export const isBookkeeping = (exchange: string): boolean => BOOKKEEPING_EXCHANGE.test(exchange);

/** Null for a message that is no call. */
export function describeMessage(
  address: MessageAddress,
  message: AmqpMessage,
): { head: CallHead; request: Capture } | null {
  if (isBookkeeping(address.exchange)) return null;
  const { properties, headers } = readProperties(message.properties);
  const delivery = address.queue !== undefined;
  const head: CallHead = {
    protocol: 'amqp',
    operation: operationOf(address, headers),
    write: !delivery,
    traceparent: headers.get('traceparent'),
    ties: [tieOf(message)],
    ...(delivery ? { delivery } : { enqueues: true }),
  };
  const shown = [...properties, ...headers].slice(0, MOST_HEADERS);
  const request: Capture = {
    headers: shown.map(([name, value]) => [name, clip(value, LONGEST_HEADER)]),
    body: `{"exchange":${JSON.stringify(address.exchange)},"routingKey":${JSON.stringify(address.routingKey)},"message":${bodyAsJson(message)}}`,
    size: message.size,
    truncated: false,
  };
  return { head, request };
}

function operationOf(
  { exchange, routingKey, queue }: MessageAddress,
  headers: Map<string, string>,
): string {
  // Celery sends every task to one queue, and names the task in a header.
  const task = headers.has('lang') && headers.get('task');
  if (task) return (queue === undefined ? queueingOperation : deliveryOperation)(clip(task, 200));
  const words = queue === undefined ? ['PUBLISH', exchange, routingKey] : ['DELIVER', queue];
  return words
    .filter(Boolean)
    .map((word) => word.replace(GENERATED_NAME, '(temporary)'))
    .join(' ');
}

/** The same at both ends. Headers are left out, because the broker adds some on the way. */
export function tieOf({ properties: bytes, body, size }: AmqpMessage): string {
  const { properties } = readProperties(bytes);
  const ids = [properties.get('message_id'), properties.get('correlation_id'), size];
  return createHash('sha256').update(JSON.stringify(ids)).update(body).digest('hex').slice(0, 16);
}

export function replyOf(result: string, replyClass: ReplyClass, text = ''): ReplyCapture {
  const body = text && JSON.stringify({ error: text });
  return { headers: [], body, size: text.length, truncated: false, result, class: replyClass };
}

/** The broker's reason for closing a channel or a connection, or for returning a message. */
export function readRefusal(fields: AmqpFields): ReplyCapture {
  const code = fields.short();
  const text = fields.shortString();
  // RabbitMQ starts its text with the name of the code.
  const name = /^[A-Z_]{4,}/.exec(text)?.[0] ?? String(code);
  return replyOf(name, code >= 500 || code === 320 ? 'server-error' : 'client-error', text);
}

function readProperties(bytes: Buffer): Record<'properties' | 'headers', Map<string, string>> {
  const fields = new AmqpFields(bytes);
  const flags = fields.short();
  const properties = new Map<string, string>();
  const headers = new Map<string, string>();
  PROPERTIES.forEach(([name, type], index) => {
    if ((flags & (0x8000 >> index)) === 0) return;
    if (type !== 'table') return void properties.set(name, String(fields[type]()));
    for (const [key, value] of fields.table()) {
      headers.set(key, typeof value === 'string' ? value : JSON.stringify(value));
    }
  });
  return { properties, headers };
}

/** JSON stays as it was written, so that its large numbers keep their digits. */
function bodyAsJson({ body, size }: AmqpMessage): string {
  // The capture limit may have fallen inside a character, which a streaming decoder holds back.
  const text = new StringDecoder().write(body);
  const isText = size > body.length ? !text.includes('\uFFFD') : isUtf8(body);
  if (!isText || body.includes(0)) return JSON.stringify(`[binary, ${size} bytes]`);
  return text.length <= TEXT_BUDGET && isJson(text) ? text : JSON.stringify(clip(text));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
