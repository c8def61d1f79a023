// What an execution is still waiting for once its calls have stopped. Every wait rests on evidence:
// a message in a queue, a late call of the healthy runs, or a failure that may be tried again.
import type { CallRecord } from '../../../wire/call';
import { groupBy } from '../../model/group';
import type {
  ExpectedCall,
  LateLessons,
  Linger,
  Trail,
  TrailLead,
  WaitingMessage,
} from '../../model/late-work';
import { RecordTree } from '../identity/record-tree';
import { hasFailed, kindKeyOf, requestKeyOf } from './kinds';

/** How long the stack is watched for late work that nothing has foretold. */
export const WATCH_MS = 4000;

/** How long a failed call that no caller waits for has, to be tried again. */
export const RETRY_WAIT_MS = 5000;

/** A loaded machine makes everything later than the healthy runs had it. */
export const withMargin = (ms: number): number => 1.25 * ms + 750;

/** A call that comes this soon after a reply may as well come just before it. */
export const IMMINENT_MS = 300;

/** By kind. A message that no broker took causes nothing. */
export const causesAmong = (leads: TrailLead[]): Map<string, TrailLead[]> =>
  groupBy(
    leads.filter(({ kind, queued }) => kind !== 'message' || queued),
    kindKeyOf,
  );

/**
 * How long the stack must be quiet before the healthy runs' late calls count as missing. Those runs
 * may have met a worker's poll by luck, so what waits for one gets at least `pollMs`.
 */
export function quietForMissing(
  { leads, lateCalls }: Trail,
  records: CallRecord[],
  { expected, isReplay }: LateLessons,
  pollMs = 0,
): number {
  if (expected.length === 0) return 0;
  const causes = causesAmong(leads);
  const made = groupBy(lateCalls, kindKeyOf);
  const tree = new RecordTree(records);
  const failed = groupBy(
    records.filter((call) => hasFailed(call) && tree.isUnawaited(call)),
    kindKeyOf,
  );
  const due = groupBy(
    expected.filter(({ cause }) => causes.has(cause)),
    ({ call }) => call,
  );
  // A cause that has yet to happen, or that a fault has prevented, owes nothing. One that a fault
  // has doubled owes twice, but a read that is only polled more often does not.
  const dueOf = ({ cause, count, causeCount }: ExpectedCall): number => {
    const alike = causes.get(cause) ?? [];
    const share = alike.length / causeCount;
    const isRead = alike.every(({ write, kind }) => !write && kind === 'request');
    return Math.ceil(count * (isRead ? Math.min(1, share) : share));
  };
  const waitOf = ({ cause, afterMs }: ExpectedCall): number => {
    const isPolled = causes.get(cause)?.some(({ queued }) => queued?.handover === 'perhaps-polled');
    const waitMs = Math.min(withMargin(afterMs), isReplay ? 2 * afterMs + 150 : Infinity);
    return Math.max(waitMs, isPolled ? pollMs : 0);
  };
  const succeeded = groupBy(
    records.filter((call) => !hasFailed(call)),
    kindKeyOf,
  );
  const cameEarly = ({ call, afterMs, total }: ExpectedCall): boolean =>
    afterMs < IMMINENT_MS && !!total && succeeded.get(call)?.length === total;
  const waits = [...due].flatMap(([call, expectations]) => {
    const done = (made.get(call)?.length ?? 0) - (failed.get(call)?.length ?? 0);
    const wanted = expectations.reduce((sum, one) => sum + dueOf(one), 0);
    const usual = expectations.reduce((sum, { count }) => sum + count, 0);
    const isDone = done >= wanted || (wanted <= usual && expectations.every(cameEarly));
    return isDone ? [] : expectations.map(waitOf);
  });
  return Math.max(0, ...waits);
}

/** The failed calls that have not since been made with success. */
export function unrecovered(records: CallRecord[]): CallRecord[] {
  const failures = records.filter(hasFailed);
  if (failures.length === 0) return [];
  const successes = groupBy(
    records.filter((call) => !hasFailed(call)),
    requestKeyOf,
  );
  return failures.filter(
    (call) => !successes.get(requestKeyOf(call))?.some(({ endedAt }) => endedAt > call.endedAt),
  );
}

/**
 * Whoever made a call that no caller waits for may try again on a timer, which nothing shows. Within
 * a request or a job, the answer or the acknowledgement says that the trying is over.
 */
export function mayBeRetried(records: CallRecord[], neverRetry: string[] = []): boolean {
  const tree = new RecordTree(records);
  return unrecovered(records).some((call) => {
    const parent = tree.call(call.parentKey);
    if (parent && neverRetry.includes(kindKeyOf(parent))) return false;
    return tree.isUnawaited(call) && !call.notification;
  });
}

/** For how long the test went on reading after the last work, as it does when it polls for a lost mail. */
export function pollingMs(records: CallRecord[]): number {
  const parents = new Set(records.map(({ parentKey }) => parentKey));
  const lastEndOf = (calls: CallRecord[]): number =>
    calls.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity);
  const work = records.filter(
    ({ key, parentKey, write }) => parentKey !== null || write || parents.has(key),
  );
  return work.length > 0 ? lastEndOf(records) - lastEndOf(work) : 0;
}

/** Whether every call that came late in the last watch has come again, late or not. */
export function hasAllComeAgain(
  { lateCalls }: Trail,
  records: CallRecord[],
  { seenLate }: LateLessons,
): boolean {
  if (!seenLate) return false;
  const [late, all] = [groupBy(lateCalls, kindKeyOf), groupBy(records, kindKeyOf)];
  return seenLate.every(
    ({ call, count, total }) =>
      (late.get(call)?.length ?? 0) >= count ||
      (total >= count && (all.get(call)?.length ?? 0) >= total),
  );
}

/** Whether the healthy runs show that nothing follows the reply to the latest entry request. */
export function isOverAtReply(records: CallRecord[], { overAtReply = {} }: LateLessons): boolean {
  const entries = records.filter(({ parentKey }) => parentKey === null);
  const latest = entries.sort((a, b) => a.endedAt - b.endedAt).at(-1);
  return latest !== undefined && (overAtReply[kindKeyOf(latest)] ?? 0) >= 2;
}

/** A write failed and no customer was told, so the app may mean to try it again by itself. */
export function swallowsFailure(records: CallRecord[]): boolean {
  if (records.some((call) => call.parentKey === null && hasFailed(call))) return false;
  const tree = new RecordTree(records);
  return unrecovered(records).some((call) => call.write && !tree.isUnawaited(call));
}

/** `troubled` are the kinds of call that went wrong in an execution. */
export function lingerFor(troubled: string[], lingers: Linger[]): number {
  const own = lingers.filter(({ after }) => after?.some((kind) => troubled.includes(kind)) ?? true);
  return Math.max(0, ...own.map(({ ms }) => ms));
}

/** How long a free consumer has to take a message that is due. */
export function patienceFor({ lead }: WaitingMessage, { expected }: LateLessons): number {
  const kind = kindKeyOf(lead);
  const usual = expected.filter(({ cause }) => cause === kind).map(({ afterMs }) => afterMs);
  return usual.length > 0 ? RETRY_WAIT_MS + Math.max(...usual) : WATCH_MS;
}

export const unparked = (backlog: WaitingMessage[], { parked }: LateLessons): WaitingMessage[] =>
  backlog.filter(({ lead, wasDelivered }) => wasDelivered ?? !parked.includes(kindKeyOf(lead)));
