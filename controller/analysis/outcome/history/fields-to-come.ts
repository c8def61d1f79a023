// A read may come just before a worker fills a field in, or just after. Only timing decides which.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { hasFailed, lateKeysIn } from '../../late-work/kinds';
import type { FieldToCome } from './history';

/** `receiptKey` in a reply is `receipt_key` in a table. */
export const plainName = (field: string): string => field.replaceAll('_', '').toLowerCase();

/** `caused` are the calls by which the request was answered. */
export type FieldsToCome = (request: CallRecord, caused: CallRecord[]) => FieldToCome[];

/** The fields, in the tables that a request read, that late work had yet to update when it began. */
export function fieldsToComeIn(records: CallRecord[]): FieldsToCome {
  const lateKeys = lateKeysIn(records);
  const updates = records
    .filter((call) => lateKeys.has(call.key) && call.write && !hasFailed(call))
    .flatMap(updatesBy);
  return (request, caused) => {
    const pending = updates.filter(({ call }) => call.endedAt > request.startedAt);
    return pending
      .filter(({ tables }) => caused.some((call) => namesAny(call, tables)))
      .map(({ name, call }) => ({ name, isAfterReply: call.startedAt > request.endedAt }));
  };
}

function updatesBy(call: CallRecord): { name: string; tables: string[]; call: CallRecord }[] {
  const { statements } = traitsOf(call.protocol);
  if (!statements) return [];
  const tables = statements.tablesWritten(call.operation);
  return statements.fieldsUpdated(call).map((field) => ({ name: plainName(field), tables, call }));
}

function namesAny({ protocol, operation }: CallRecord, tables: string[]): boolean {
  if (!traitsOf(protocol).statements) return false;
  const words = operation.toLowerCase().split(/[\s"`(),]+/);
  // A table may follow its schema.
  const isNamed = (table: string): boolean =>
    words.some((word) => word === table || word.endsWith(`.${table}`));
  return tables.some((table) => isNamed(table.toLowerCase()));
}
