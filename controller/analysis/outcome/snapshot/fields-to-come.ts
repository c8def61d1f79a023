// A read may come just before a worker fills a field in, or just after. Only timing decides which.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { hasFailed, lateKeysIn } from '../../late-work/kinds';
import type { FieldToCome } from './snapshot';

/** `receiptKey` in a reply is `receipt_key` in a table. */
export const plainName = (field: string): string => field.replaceAll('_', '').toLowerCase();

/** For a request, the fields of stored records that late work had yet to update when it began. */
export function fieldsToComeIn(records: CallRecord[]): (request: CallRecord) => FieldToCome[] {
  const lateKeys = lateKeysIn(records);
  const updates = records
    .filter((call) => lateKeys.has(call.key) && call.write && !hasFailed(call))
    .flatMap((call) => fieldsUpdatedBy(call).map((name) => ({ name, call })));
  return (request) =>
    updates
      .filter(({ call }) => call.endedAt > request.startedAt)
      .map(({ name, call }) => ({ name, isAfterReply: call.startedAt > request.endedAt }));
}

const fieldsUpdatedBy = (call: CallRecord): string[] =>
  traitsOf(call.protocol).statements?.fieldsUpdated(call).map(plainName) ?? [];
