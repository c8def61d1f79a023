import type { CallRecord } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { traitsOf } from '../../../../wire/protocols';
import { isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';

const IDEMPOTENCY_KEY = /idempoten|dedup|(client|request)[_-]?token/i;

export function isIdempotent({ protocol, operation, query = '', request }: CallRecord): boolean {
  const { idempotence, statements } = traitsOf(protocol);
  const { operations, byKey } = idempotence;
  // An upsert may add to what is there.
  if (operations?.test(operation)) return statements?.isRepeatable({ operation, request }) ?? true;
  const texts = [query, request.body, ...request.headers.map(([name]) => name)];
  return byKey && texts.some((text) => IDEMPOTENCY_KEY.test(text));
}

/** An idempotent write that got the same record back, id and all, had been carried out only once. */
export function repeats(call: CallRecord, earlier: CallRecord): boolean {
  const { request, reply } = call;
  if (!reply || reply.body !== earlier.reply?.body || request.body !== earlier.request.body)
    return false;
  const record = parseBody(reply.body, reply.headers);
  return (
    call.parentKey === earlier.parentKey &&
    call.operation === earlier.operation &&
    isIdempotent(call) &&
    isRecord(record) &&
    Object.keys(record).some(isIdKey)
  );
}
