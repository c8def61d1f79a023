// A read that comes while a worker is still making up for a fault shows work that is not done yet.
// Nobody promised that it would be, and only timing decides how much of it the read sees.
import type { CallRecord } from '../../../../wire/call';
import { hasFailed, kindKeyOf, lateKeysIn } from '../../late-work/kinds';
import type { RequestTrace } from './requests';

interface Delay {
  from: number;
  to: number;
}

/** The keys of those reads. What the work comes to in the end is compared as ever. */
export function earlyReadsIn(traces: RequestTrace[]): Set<string> {
  const delays = traces.flatMap(delaysIn);
  const reads = traces
    .filter((trace) => !recordsOf(trace).some(({ fault }) => fault))
    .flatMap(({ entries }) => entries.map(({ record }) => record))
    .filter(({ write }) => !write);
  const isEarly = ({ endedAt }: CallRecord): boolean =>
    delays.some(({ from, to }) => endedAt > from && endedAt < to);
  return new Set(reads.filter(isEarly).map(({ key }) => key));
}

/** From each faulted late call that was made again with success, to the end of its request's work. */
function delaysIn(trace: RequestTrace): Delay[] {
  const records = recordsOf(trace);
  const failures = records.filter((call) => call.fault && hasFailed(call));
  if (failures.length === 0) return [];
  const lateKeys = lateKeysIn(records);
  const to = records.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity);
  const wasMadeUpFor = (failure: CallRecord): boolean =>
    records.some(
      (call) =>
        call.startedAt > failure.startedAt &&
        !hasFailed(call) &&
        kindKeyOf(call) === kindKeyOf(failure),
    );
  return failures
    .filter((failure) => lateKeys.has(failure.key) && wasMadeUpFor(failure))
    .map(({ startedAt }) => ({ from: startedAt, to }));
}

const recordsOf = ({ entries, caused }: RequestTrace): CallRecord[] =>
  [...entries, ...caused].map(({ record }) => record);
