// What an execution is still waiting for once its calls have stopped. Every wait rests on evidence:
// a message in a queue, a late call of the healthy runs, or a failure that may be tried again.
import type { CallRecord } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type { LateLessons, Trail, WaitingMessage } from '../../model/late-work';
import { hasFailed, kindKeyOf, unawaitedIn } from './kinds';

/** How long the stack is watched for late work that nothing has foretold. */
export const WATCH_MS = 4000;

/** How long a failed call that no caller waits for has, to be tried again. */
export const RETRY_WAIT_MS = 5000;

/** A loaded machine makes everything later than the healthy runs had it. */
export const withMargin = (ms: number): number => 1.25 * ms + 750;

/** How long the stack must be quiet before the healthy runs' late calls count as missing. */
export function quietForMissing(
  { leads, lateCalls }: Trail,
  records: CallRecord[],
  { expected }: LateLessons,
): number {
  if (expected.length === 0) return 0;
  const causes = new Set(
    leads.filter(({ kind, queued }) => kind !== 'message' || queued).map(kindKeyOf),
  );
  const made = groupBy(lateCalls, kindKeyOf);
  const failed = groupBy(records.filter(hasFailed).filter(unawaitedIn(records)), kindKeyOf);
  const due = groupBy(
    expected.filter(({ cause }) => causes.has(cause)),
    ({ call }) => call,
  );
  const waits = [...due].flatMap(([call, expectations]) => {
    const done = (made.get(call)?.length ?? 0) - (failed.get(call)?.length ?? 0);
    const wanted = expectations.reduce((sum, { count }) => sum + count, 0);
    return done < wanted ? expectations.map(({ afterMs }) => withMargin(afterMs)) : [];
  });
  return Math.max(0, ...waits);
}

/** The failed calls that have not since been made with success. */
export function unrecovered(records: CallRecord[]): CallRecord[] {
  const failures = records.filter(hasFailed);
  if (failures.length === 0) return [];
  const sameRequest = ({ from, to, operation, query, request }: CallRecord): string =>
    JSON.stringify([from, to, operation, query, request.body]);
  const successes = groupBy(
    records.filter((call) => !hasFailed(call)),
    sameRequest,
  );
  return failures.filter(
    (call) => !successes.get(sameRequest(call))?.some(({ endedAt }) => endedAt > call.endedAt),
  );
}

/**
 * Whoever made a call that no caller waits for may try again on a timer, which nothing shows. Within
 * a request or a job, the answer or the acknowledgement says that the trying is over.
 */
export function mayBeRetried(records: CallRecord[]): boolean {
  const isUnawaited = unawaitedIn(records);
  return unrecovered(records).some((call) => isUnawaited(call) && !call.notification);
}

/** Until when a message is waited for. `limitMs` applies where a consumer is known to exist. */
export function deadlineOf(
  { lead, dueAt, wasDelivered }: WaitingMessage,
  { expected }: LateLessons,
  { limitMs, unknownMs }: { limitMs: number; unknownMs: number },
): number {
  const kind = kindKeyOf(lead);
  const hasConsumer = wasDelivered ?? expected.some(({ cause }) => cause === kind);
  return dueAt + (hasConsumer ? limitMs : unknownMs);
}

export const unparked = (backlog: WaitingMessage[], { parked }: LateLessons): WaitingMessage[] =>
  backlog.filter(({ lead, wasDelivered }) => wasDelivered ?? !parked.includes(kindKeyOf(lead)));
