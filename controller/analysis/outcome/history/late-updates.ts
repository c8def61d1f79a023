// A read may come just before a worker updates a field, or just after. Only timing decides which.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { mentions, tablesWrittenBy } from '../../identity/tables';
import { hasFailed } from '../../late-work/kinds';
import type { RequestTrace } from './events';
import type { LateUpdate } from './history';

/** `receiptKey` in a reply is `receipt_key` in a table. */
export const plainName = (field: string): string => field.replaceAll('_', '').toLowerCase();

/** `caused` are the calls by which the request was answered. */
export type LateUpdates = (request: CallRecord, caused: CallRecord[]) => LateUpdate[];

/** The fields, in the tables that a request read, that late work updated. */
export function lateUpdatesIn(traces: RequestTrace[]): LateUpdates {
  const updates = traces
    .flatMap(({ caused }) => caused)
    .filter(({ isLate, record }) => isLate && record.write && !hasFailed(record))
    .map(({ record }) => record);
  const reads = (call: CallRecord, update: CallRecord): boolean =>
    traitsOf(call.protocol).statements !== undefined &&
    tablesWrittenBy(update).some((table) => mentions(call, { table }));
  return (request, caused) =>
    updates
      .filter((update) => caused.some((call) => reads(call, update)))
      .flatMap((update) =>
        (traitsOf(update.protocol).statements?.fieldsUpdated(update) ?? []).map((field) => ({
          name: plainName(field),
          sent: update.request.body,
          when: timeOf(update, request),
        })),
      );
}

function timeOf(update: CallRecord, request: CallRecord): LateUpdate['when'] {
  if (update.endedAt <= request.startedAt) return 'before';
  return update.startedAt > request.endedAt ? 'after' : 'during';
}
