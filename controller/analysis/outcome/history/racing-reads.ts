// A read may come while a worker is still making up for a fault, or just as it updates a field.
// Nobody promised that the work would be done, and only timing decides how much of it the read sees.
import type { CallRecord } from '../../../../wire/call';
import { traitsOf } from '../../../../wire/protocols';
import { mentions, tablesWrittenBy } from '../../identity/tables';
import { hasFailed, kindKeyOf, requestKeyOf } from '../../late-work/kinds';
import { type CallEvent, lineOf, recordsOf, type RequestTrace } from './events';
import type { LateUpdate } from './history';

/** A retry on a timer is part of no job. A call this soon after it is taken for its next step. */
const NEXT_STEP_MS = 250;

interface Delay {
  from: number;
  to: number;
}

/** The keys of those reads. A later read, and what the work leaves behind, are compared as ever. */
export function earlyReadsIn(traces: RequestTrace[], testPassed: boolean): Set<string> {
  // Work that hung until Heckler cut it was not about to be done, and the test has given up on it.
  const isMadeUpFor = ({ ending }: CallRecord): boolean => testPassed || ending !== 'hold-limit';
  const retries = traces.flatMap(({ caused }) =>
    caused
      .filter(
        ({ isLate, record }) => isLate && record.fault && hasFailed(record) && isMadeUpFor(record),
      )
      .flatMap((failure) => delayOf(failure, caused)),
  );
  const holds = traces.flatMap(({ caused }) =>
    caused.filter(({ isLate, record }) => isLate && record.held).map((it) => holdOf(it, caused)),
  );
  const delays = [...retries, ...holds];
  const reads = traces
    .filter((trace) => !recordsOf(trace).some(({ fault }) => fault))
    .flatMap(({ entries }) => entries.map(({ record }) => record))
    .filter(({ write }) => !write);
  const isEarly = ({ endedAt }: CallRecord): boolean =>
    delays.some(({ from, to }) => endedAt > from && endedAt < to);
  return new Set(reads.filter(isEarly).map(({ key }) => key));
}

/** From a call that was held for other work to pass it, to the end of its job. */
function holdOf(held: CallEvent, calls: CallEvent[]): Delay {
  const work = jobOf(held) ?? held;
  const ends = calls.filter((it) => lineOf(it).includes(work)).map(({ record }) => record.endedAt);
  return { from: held.record.startedAt, to: Math.max(...ends) };
}

/** From a failed call to the end of its retry's work, if it had one. `calls` are those of its request. */
function delayOf(failure: CallEvent, calls: CallEvent[]): Delay[] {
  const retry = calls.find((call) => isRetry(call, failure));
  if (!retry) return [];
  // Whatever else the request set off was not held up by the fault.
  const job = jobOf(retry);
  const steps = new Set([job ?? retry]);
  let end = retry.record.endedAt;
  for (const call of calls) {
    const { startedAt, endedAt } = call.record;
    if (!job && startedAt > retry.record.startedAt && startedAt < end + NEXT_STEP_MS)
      steps.add(call);
    if (lineOf(call).some((it) => steps.has(it))) end = Math.max(end, endedAt);
  }
  return [{ from: failure.record.startedAt, to: end }];
}

/** The same request again, or a call of its kind when its job runs again, with a new time in it. */
function isRetry(call: CallEvent, failure: CallEvent): boolean {
  const [again, failed] = [call.record, failure.record];
  return (
    again.startedAt > failed.startedAt &&
    !hasFailed(again) &&
    kindKeyOf(again) === kindKeyOf(failed) &&
    (requestKeyOf(again) === requestKeyOf(failed) || runsAgain(jobOf(failure), jobOf(call)))
  );
}

/** A job comes again from the same cause, or queues itself anew. */
function runsAgain(first?: CallEvent, second?: CallEvent): boolean {
  if (!first || !second || first === second) return false;
  if (kindKeyOf(first.record) !== kindKeyOf(second.record)) return false;
  return first.cause === second.cause || lineOf(second).includes(first);
}

/** A job is a delivery or a callback, with all that it causes. */
const jobOf = (call: CallEvent): CallEvent | undefined =>
  lineOf(call).find(({ record }) => record.delivery || record.callback);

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
