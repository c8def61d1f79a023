// When a write that a dependency carried out twice took effect only once.
import type { CallRecord, ExactRequest } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { traitsOf } from '../../../../wire/protocols';
import { isRecord } from '../../../model/fingerprint';
import { isOwnIdKey } from '../values/pairing';

const KEY_HEADER = /idempoten|dedup|^(paypal|repeatability)-request-id$/i;
const KEY_FIELD = /(idempoten|dedup)\w*[_-]?(key|id|token)$/i;
const KEY_MENTION = /idempoten|dedup|(client|request)[_-]?token/i;
const AWS_KEY_FIELD = /^Client(Request)?Token$/;
/** A shorter id may be a count or a flag. */
const SHORTEST_ID = 6;

export const exactRequestOf = ({ exactRequest, query, request }: CallRecord): ExactRequest =>
  exactRequest ?? { query, body: request.body, hidden: [] };

export const isSafeToRepeat = (record: CallRecord): boolean =>
  idempotencyKeysOf(record).length > 0 || isRepeatable(record);

/** Whether a caller that has lost the reply may send it again, and trust the next reply. */
export function isSafeToRetry(record: CallRecord): boolean {
  if (idempotencyKeysOf(record).length > 0) return true;
  const { idempotence, statements } = traitsOf(record.protocol);
  const { operations, overwrites, seesFirstTry, byKey } = idempotence;
  const { operation, query = '', request } = record;
  // An upsert may add to what is there.
  if (operations?.test(operation) && (statements?.isRepeatable(record) ?? true)) return true;
  const texts = [query, request.body, ...request.headers.map(([name]) => name)];
  if (byKey && texts.some((text) => KEY_MENTION.test(text))) return true;
  return overwrites?.test(record.operation) === true && !seesFirstTry?.(record);
}

/** Equal for writes that take effect once, however many of them the dependency carries out. */
export function repeatKeyOf(record: CallRecord): string | undefined {
  const { to, operation, reply, jobId } = record;
  if (jobId !== undefined) return JSON.stringify([to, jobId]);
  const keys = idempotencyKeysOf(record);
  // A dependency that answers one key with two ids has ignored it.
  if (keys.length > 0) return JSON.stringify([to, operation, keys, ownIdOf(record)]);
  const sameWrite = [to, operation, exactRequestOf(record)];
  if (isRepeatable(record)) return JSON.stringify(sameWrite);
  // One that answers twice with the same record, under an id of its own making, made one.
  const madeOne = (ownIdOf(record)?.length ?? 0) >= SHORTEST_ID;
  return madeOne ? JSON.stringify([...sameWrite, reply?.body]) : undefined;
}

/** The id of the record in the reply, unless the request gave it. */
function ownIdOf({ request, reply }: CallRecord): string | undefined {
  const body = reply && parseBody(reply.body, reply.headers);
  const id = isRecord(body) ? Object.entries(body).find(([field]) => isOwnIdKey(field)) : undefined;
  const text = id && String(id[1]);
  return text && (text.length < SHORTEST_ID || !request.body.includes(text)) ? text : undefined;
}

function isRepeatable(record: CallRecord): boolean {
  const { idempotence, statements } = traitsOf(record.protocol);
  const patterns = [idempotence.operations, idempotence.overwrites];
  if (patterns.some((pattern) => pattern?.test(record.operation))) return true;
  return statements?.isRepeatable(record) ?? false;
}

function idempotencyKeysOf(record: CallRecord): string[] {
  const { headers } = record.request;
  const header = headers.find(([name, value]) => KEY_HEADER.test(name) && value !== '');
  if (header) return [header[1]];
  if (!traitsOf(record.protocol).idempotence.keyInContent) return [];
  const { query, body } = exactRequestOf(record);
  return keysIn([Object.fromEntries(new URLSearchParams(query)), parseBody(body, headers)]);
}

function keysIn(data: unknown): string[] {
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([field, value]: [string, unknown]) => {
    const isKey = KEY_FIELD.test(field) || AWS_KEY_FIELD.test(field);
    const isValue = (typeof value === 'string' && value !== '') || typeof value === 'number';
    return isKey && isValue ? String(value) : keysIn(value);
  });
}
