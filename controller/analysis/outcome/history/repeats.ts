// Whether a write that a dependency carried out twice took effect only once. A method or a key only
// promises that. The replies, or a store's own rules, have to show it.
import type { CallRecord, ExactRequest } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { isStoodIn } from '../../../../wire/outside';
import { traitsOf } from '../../../../wire/protocols';
import { isRecord } from '../../../model/fingerprint';
import { isOwnIdKey } from '../values/pairing';
import { wordTokensOf } from '../values/tokens';

const KEY_HEADER = /idempoten|dedup|^(paypal|repeatability)-request-id$/i;
const KEY_FIELD = /(idempoten|dedup)\w*[_-]?(key|id|token)$/i;
const KEY_MENTION = /idempoten|dedup|(client|request)[_-]?token/i;
const AWS_KEY_FIELD = /^Client(Request)?Token$/;
/** A shorter id may be a count or a flag. */
const SHORTEST_ID = 6;

export const exactRequestOf = ({ exactRequest, query, request }: CallRecord): ExactRequest =>
  exactRequest ?? { query, body: request.body, hidden: [] };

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

/** Equal for the tries of a write that may count once. Undefined where each try surely counts. */
export function repeatKeyOf(record: CallRecord, mayBeRecognised = false): string | undefined {
  const { to, operation, protocol, reply, jobId } = record;
  if (jobId !== undefined) return JSON.stringify([to, jobId]);
  const keys = idempotencyKeysOf(record);
  // A dependency that answers one key with two ids has ignored it.
  if (keys.length > 0) return JSON.stringify([to, operation, keys, ownIdOf(record)]);
  const sameWrite = [to, operation, exactRequestOf(record)];
  if (overwrites(record)) return JSON.stringify(sameWrite);
  if (mayBeRecognised || traitsOf(protocol).idempotence.operations?.test(operation))
    return JSON.stringify([...sameWrite, ownIdOf(record)]);
  const madeOne = (ownIdOf(record)?.length ?? 0) >= SHORTEST_ID;
  return madeOne ? JSON.stringify([...sameWrite, reply?.body]) : undefined;
}

/** What shows that these tries, which have one repeat key, counted once. */
export function proofOfOnce([first, ...later]: CallRecord[]): string | undefined {
  if (!first) return undefined;
  if (first.jobId !== undefined) return 'its queue takes a job with that id only once';
  if (overwrites(first)) return 'the statement leaves the same however often it runs';
  if (traitsOf(first.protocol).statements && idempotencyKeysOf(first).length > 0)
    return 'the store recognises a write that its driver sends again';
  // A reply that Heckler gave in an outside host's place says nothing of that host.
  if (later.length === 0 || later.some(({ reply }) => reply && isStoodIn(reply))) return undefined;

  const header = ({ reply }: CallRecord, name: RegExp): string | undefined =>
    reply?.headers.find(([field]) => name.test(field))?.[1];
  if (later.every((again) => /^true$/i.test(header(again, /replay/i) ?? '')))
    return 'the second reply says that it is a replay';
  const asked = new Set(wordTokensOf(`${first.operation} ${first.query} ${first.request.body}`));
  const isOwn = (text = ''): boolean =>
    wordTokensOf(text).some((word) => /\d/.test(word) && !asked.has(word));
  const isShared = (read: (call: CallRecord) => string | undefined): boolean =>
    isOwn(read(first)) && later.every((again) => read(again) === read(first));
  // A web framework makes a weak tag of any reply, even of a bare "ok".
  const version = (call: CallRecord): string | undefined =>
    call.reply?.body === '' ? header(call, /^etag$/i) : call.reply?.body;
  if (isShared(version) || (idempotencyKeysOf(first).length > 0 && isShared(ownIdOf)))
    return 'both replies show the same record';
}

/** The id of the record in the reply, unless the request gave it. */
function ownIdOf({ request, reply }: CallRecord): string | undefined {
  const body = reply && parseBody(reply.body, reply.headers);
  const id = isRecord(body) ? Object.entries(body).find(([field]) => isOwnIdKey(field)) : undefined;
  const text = id && String(id[1]);
  return text && (text.length < SHORTEST_ID || !request.body.includes(text)) ? text : undefined;
}

function overwrites(record: CallRecord): boolean {
  const { idempotence, statements } = traitsOf(record.protocol);
  return Boolean(
    idempotence.overwrites?.test(record.operation) ?? statements?.isRepeatable(record),
  );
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
