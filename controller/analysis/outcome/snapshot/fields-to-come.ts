// A read may come just before a worker fills a field in, or just after. Only timing decides which.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { hasFailed, lateKeysIn } from '../../late-work/kinds';

const FIELD_IN_JSON = /(?<=")\w+(?=":)/g;

/** `receiptKey` in a reply is `receipt_key` in a table. */
export const plainName = (field: string): string => field.replaceAll('_', '').toLowerCase();

/** For a request, the words of the statements by which late work changed a store after it began. */
export function fieldsToComeIn(records: CallRecord[]): (request: CallRecord) => string[] {
  const lateKeys = lateKeysIn(records);
  const lateWrites = records
    .filter((call) => lateKeys.has(call.key) && changesStore(call))
    .map((call) => ({ endedAt: call.endedAt, words: wordsOf(call) }));
  return ({ startedAt }) =>
    lateWrites.flatMap(({ endedAt, words }) => (endedAt > startedAt ? words : []));
}

const changesStore = (call: CallRecord): boolean =>
  call.write && !hasFailed(call) && traitsOf(call.protocol).statements !== undefined;

const wordsOf = ({ operation, request }: CallRecord): string[] =>
  [...(operation.match(/\w+/g) ?? []), ...(request.body.match(FIELD_IN_JSON) ?? [])].map(plainName);
