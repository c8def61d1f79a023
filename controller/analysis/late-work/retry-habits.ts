// A job may make a hundred calls. To wait for a retry after the failure of each would take minutes.
import type { CallRecord } from '../../../wire/call';
import { RecordTree } from '../identity/record-tree';
import { hasFailed, kindKeyOf, requestKeyOf } from './kinds';

/** So many different calls of one request or job must have failed with no retry. */
const ENOUGH = 4;

/** Learns which requests and jobs do not try their late calls again. */
export class RetryHabits {
  /** By the kind of request or job: the kinds of its calls that were not tried again. */
  private readonly unretried = new Map<string, Set<string>>();
  private readonly retrying = new Set<string>();

  get neverRetry(): string[] {
    return [...this.unretried].flatMap(([parent, { size }]) =>
      size >= ENOUGH && !this.retrying.has(parent) ? parent : [],
    );
  }

  /** Takes the records of one faulted execution. */
  add(records: CallRecord[]): void {
    const tree = new RecordTree(records);
    for (const call of records) {
      const parent = tree.call(call.parentKey);
      if (!call.fault || !parent || !hasFailed(call) || !tree.isUnawaited(call)) continue;
      const [owner, request] = [kindKeyOf(parent), requestKeyOf(call)];
      const isRetry = (other: CallRecord): boolean =>
        other.startedAt > call.startedAt && requestKeyOf(other) === request;
      if (records.some(isRetry)) this.retrying.add(owner);
      else this.unretried.set(owner, new Set(this.unretried.get(owner)).add(kindKeyOf(call)));
    }
  }
}
