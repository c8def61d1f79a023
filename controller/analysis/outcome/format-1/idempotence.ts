import type { CallRecord } from '../../../../wire/call';
import { parseBody } from '../../../../wire/content';
import { isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';

const IDEMPOTENCY_KEY = /idempoten|dedup|(client|request)[_-]?token/i;

export function isIdempotent({ protocol, operation, query = '', request }: CallRecord): boolean {
  // RFC 9110 §9.2.2
  if (protocol === 'http' && /^(PUT|DELETE) /.test(operation)) return true;
  if (protocol === 'postgres') return /\bon conflict\b/i.test(operation);
  return [query, request.body, ...request.headers.map(([name]) => name)].some((text) =>
    IDEMPOTENCY_KEY.test(text),
  );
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
