import { type Arming, ENTRY_WAIT_LIMIT_MS } from '../../../wire/arming';
import type { Activity, Status } from '../../../wire/bus';
import { traitsOf } from '../../../wire/protocols';
import {
  hasAllComeAgain,
  IMMINENT_MS,
  isOverAtReply,
  lingerFor,
  mayBeRetried,
  patienceFor,
  pollingMs,
  quietForMissing,
  RETRY_WAIT_MS,
  unparked,
  WATCH_MS,
  withMargin,
} from '../../analysis/late-work/awaited';
import { withCallbacks } from '../../analysis/late-work/callbacks';
import { lateKeysIn, troubledKinds } from '../../analysis/late-work/kinds';
import { hasUnexplained } from '../../analysis/late-work/lessons';
import { LONG_WATCH_MS } from '../../analysis/late-work/timers';
import { groupBy } from '../../model/group';
import type { LateLessons, WaitingMessage } from '../../model/late-work';
import type { Traffic } from '../../model/recording';
import { ClueLog } from './clue-log';
import type { TrafficLog } from './traffic-log';

/** A message that a free consumer has not taken by now is not about to be. */
const HANDOVER_MS = 1000;

/** The settle window after a request that is known to leave no work behind. */
const BRIEF_SETTLE_MS = 10;

/** For how many more milliseconds some work is due. `isQuiet`: the calls have stopped for now. */
export type Due = (statuses: Status[], isQuiet: boolean) => number;

/** The late work of one execution, and how long it is waited for. */
export class LateWait {
  readonly clues = new ClueLog();
  /** The longest that one message is waited for. */
  private readonly limitMs: number;
  private testEndedAt?: number;
  private hasTestFailed = false;

  constructor(
    private readonly log: TrafficLog,
    private readonly arming: Arming,
    private readonly lessons: LateLessons,
  ) {
    this.limitMs = Math.max(arming.holdLimitMs, RETRY_WAIT_MS);
  }

  /** Work that keeps leading to more, as a job that fails for ever does, is given up on in the end. */
  afterTest(): Due {
    const { clues, lessons } = this;
    const testEndedAt = (this.testEndedAt = performance.now());
    const lingerMs = Math.max(0, ...(lessons.lingers ?? []).map(({ ms }) => ms));
    const givesUpAt = testEndedAt + 2 * this.limitMs + lingerMs + (lessons.timersMs ?? 0);
    return (statuses, isQuiet) => {
      const time = performance.now();
      if (time > givesUpAt) return 0;
      if (!isQuiet) return this.forBacklog();
      return Math.max(
        lessons.watchMs && Math.max(testEndedAt, clues.noveltyAt) + this.forWatch() - time,
        testEndedAt + this.forTimers() - time,
        this.forBacklog(),
        this.forUnmarked(statuses),
        this.requiredQuiet() - this.quietOf(statuses),
      );
    };
  }

  noteFailedTest(): void {
    this.hasTestFailed = true;
  }

  /** The settle window before the test's next request. A fault may set off work that no healthy run had. */
  settleMsBetween(statuses: Status[]): number {
    const { assumeMarked, settleMs } = this.arming;
    const isAsHealthy = assumeMarked && statuses.every(({ fired }) => fired.length === 0);
    return isAsHealthy && isOverAtReply(this.log.records, this.lessons)
      ? Math.min(BRIEF_SETTLE_MS, settleMs)
      : settleMs;
  }

  /** The test's next request waits only for what would have come at any moment anyway. */
  beforeRequest(): Due {
    const { clues, log, lessons } = this;
    const givesUpAt = performance.now() + ENTRY_WAIT_LIMIT_MS;
    const expected = lessons.expected.filter(({ afterMs }) => afterMs < IMMINENT_MS);
    return (statuses, isQuiet) => {
      const time = performance.now();
      if (time > givesUpAt || !isQuiet) return 0;
      const handovers = unparked(clues.backlog, lessons)
        .filter(({ terms, dueAt }) => terms.handover === 'pushed' && dueAt <= time)
        .map(({ dueAt }) => dueAt + HANDOVER_MS - time);
      const missing = quietForMissing(clues.trail, log.records, { ...lessons, expected });
      return Math.max(...handovers, missing - this.quietOf(statuses));
    };
  }

  /** Adds what only the whole of an execution shows. A broker is asked for its own backlog. */
  completed(traffic: Traffic): Traffic {
    const trail = { ...this.clues.trail, testEndedAt: this.testEndedAt };
    const inStores = unparked(trail.backlog, this.lessons).filter(
      ({ lead }) => lead.marked && traitsOf(lead.protocol).deliveryFaults,
    );
    const queues = groupBy(inStores, ({ lead, terms }) => `${lead.to} ${terms.queue}`);
    const pendingWork = [...queues.values()].map((messages) => {
      const [{ lead, terms }] = messages;
      return { broker: lead.to, queue: terms.queue, count: messages.length };
    });
    const records = withCallbacks(traffic.records);
    // Late work is meant to outlive the test, and has been waited for.
    const awaited = this.arming.lateWork.reachMs === undefined ? lateKeysIn(records) : new Set();
    const outlivedTest = new Set([...traffic.outlivedTest].filter((key) => !awaited.has(key)));
    return { ...traffic, records, outlivedTest, trail, pendingWork };
  }

  private forWatch(): number {
    const { clues, log, lessons } = this;
    const isCutShort = hasAllComeAgain(clues.trail, log.records, lessons);
    return Math.min(lessons.watchMs, isCutShort ? withMargin(0) : Infinity);
  }

  /** For how long after the test's end timers are watched for. */
  private forTimers(): number {
    const { watchMs, timersMs = 0, surveyedMs, outlastsFailure } = this.lessons;
    // A healthy run that fails is about to be reported, which must not wait for the watch.
    if (!watchMs || (this.hasTestFailed && !outlastsFailure)) return 0;
    // A poller as slow as the watch is long may have come just after the test. This shows it again.
    const isLongWatch = surveyedMs === undefined && timersMs >= LONG_WATCH_MS;
    return isLongWatch && hasUnexplained(this.clues.trail)
      ? timersMs + withMargin(WATCH_MS)
      : timersMs;
  }

  /** A broker may take long to notice that it must deliver a message again. */
  private forBacklog(): number {
    const { clues, limitMs, lessons } = this;
    const time = performance.now();
    const deadlineOf = (message: WaitingMessage): number => {
      if (message.wasDelivered) return message.dueAt + limitMs;
      const patienceMs = this.arming.lateWork.reachMs ?? patienceFor(message, lessons);
      return Math.max(message.dueAt, clues.heardAt) + patienceMs;
    };
    // A long watch does not bring a distant job within the limit.
    const horizon = Math.max(this.testEndedAt ?? time, clues.heardAt) + limitMs;
    const soon = unparked(clues.backlog, lessons).filter(({ dueAt }) => dueAt <= horizon);
    return Math.max(time, ...soon.map(deadlineOf)) - time;
  }

  /** What unmarked requests set off must not run into the next execution either. */
  private forUnmarked(statuses: Status[]): number {
    if (this.clues.lateCount === 0) return 0;
    return this.arming.settleMs - quietFor(statuses.map(({ unmarked }) => unmarked));
  }

  private requiredQuiet(): number {
    if (this.arming.lateWork.reachMs !== undefined) return 0;
    const { records } = this.log;
    const isFaulted = records.some(({ fault }) => fault);
    return Math.max(
      quietForMissing(this.clues.trail, records, this.lessons, RETRY_WAIT_MS),
      isFaulted && mayBeRetried(records, this.lessons.neverRetry)
        ? RETRY_WAIT_MS - pollingMs(records)
        : 0,
      isFaulted ? lingerFor(troubledKinds(records), this.lessons.lingers ?? []) : 0,
    );
  }

  private quietOf(statuses: Status[]): number {
    const sinceClue = performance.now() - this.clues.heardAt;
    return Math.min(sinceClue, quietFor(statuses.map(({ marked }) => marked)));
  }
}

/** For how long all of these have been quiet. */
const quietFor = (activities: Activity[]): number =>
  Math.min(...activities.map(({ quietMs }) => quietMs ?? Infinity));
