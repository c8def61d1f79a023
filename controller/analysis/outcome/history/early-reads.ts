// A read that comes while a worker is still making up for a fault shows work that is not done yet.
// Nobody promised that it would be, and only timing decides how much of it the read sees.
import type { CallRecord } from '../../../../wire/call';
import { RecordTree } from '../../identity/record-tree';
import { hasFailed, kindKeyOf, lateKeysIn, requestKeyOf } from '../../late-work/kinds';
import { recordsOf, type RequestTrace } from './events';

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
  const delays = traces.flatMap((trace) => delaysIn(recordsOf(trace), isMadeUpFor));
  const reads = traces
    .filter((trace) => !recordsOf(trace).some(({ fault }) => fault))
    .flatMap(({ entries }) => entries.map(({ record }) => record))
    .filter(({ write }) => !write);
  const isEarly = ({ endedAt }: CallRecord): boolean =>
    delays.some(({ from, to }) => endedAt > from && endedAt < to);
  return new Set(reads.filter(isEarly).map(({ key }) => key));
}

/** From each faulted late call that was made again with success, to the end of that retry's work. */
function delaysIn(records: CallRecord[], isMadeUpFor: (call: CallRecord) => boolean): Delay[] {
  const failures = records.filter((call) => call.fault && hasFailed(call) && isMadeUpFor(call));
  if (failures.length === 0) return [];
  const lateKeys = lateKeysIn(records);
  const work = new Work(records);
  return failures.flatMap((failure) => {
    const retry = lateKeys.has(failure.key) && work.retryOf(failure);
    return retry ? { from: failure.startedAt, to: work.endAfter(retry) } : [];
  });
}

/** The calls of one request. A job is a delivery or a callback, with all that it causes. */
class Work {
  private readonly calls: CallRecord[];
  private readonly tree: RecordTree;

  constructor(records: CallRecord[]) {
    this.calls = records.toSorted((a, b) => a.startedAt - b.startedAt);
    this.tree = new RecordTree(records);
  }

  /** The same request again, or a call of its kind when its job runs again, with a new time in it. */
  retryOf(failure: CallRecord): CallRecord | undefined {
    return this.calls.find(
      (call) =>
        call.startedAt > failure.startedAt &&
        !hasFailed(call) &&
        kindKeyOf(call) === kindKeyOf(failure) &&
        (requestKeyOf(call) === requestKeyOf(failure) ||
          this.runsAgain(this.jobOf(failure), this.jobOf(call))),
    );
  }

  /** When the retry's job ended. Whatever else its request set off was not held up by the fault. */
  endAfter(retry: CallRecord): number {
    const job = this.jobOf(retry);
    const steps = new Set([job ?? retry]);
    let end = retry.endedAt;
    for (const call of this.calls) {
      const isNextStep =
        !job && call.startedAt > retry.startedAt && call.startedAt < end + NEXT_STEP_MS;
      if (isNextStep) steps.add(call);
      if (this.tree.lineOf(call).some((it) => steps.has(it))) end = Math.max(end, call.endedAt);
    }
    return end;
  }

  /** A job comes again from the same cause, or queues itself anew. */
  private runsAgain(first?: CallRecord, second?: CallRecord): boolean {
    if (!first || !second || first === second) return false;
    if (kindKeyOf(first) !== kindKeyOf(second)) return false;
    return first.parentKey === second.parentKey || this.tree.lineOf(second).includes(first);
  }

  private jobOf(call: CallRecord): CallRecord | undefined {
    return this.tree.lineOf(call).find(({ delivery, callback }) => delivery || callback);
  }
}
