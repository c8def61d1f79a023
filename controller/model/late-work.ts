import type { CallPattern } from '../../wire/arming';
import type { CallShape } from '../../wire/call';
import type {
  LateCall,
  LateWorkSettings,
  Lead,
  QueueRecords,
  QueueTerms,
} from '../../wire/late-work';

export interface TrailLead extends Lead {
  endedAt?: number;
  /** Of a message that its broker took. */
  queued?: QueueTerms;
}

export interface HeardCall extends LateCall {
  /** On the controller's clock. */
  heardAt: number;
}

/** The sidecars' clues from one execution, of marked and unmarked work alike. */
export interface Trail {
  leads: TrailLead[];
  /** Their `values` are only those that nothing before them had carried. */
  lateCalls: HeardCall[];
  /** Digests of the ids and addresses in all its calls. */
  values: Set<number>;
  /** Messages that no consumer had finished with. */
  backlog: WaitingMessage[];
  queueRecords?: QueueRecords[];
  /** On the controller's clock. */
  testEndedAt?: number;
}

export interface WaitingMessage {
  lead: Lead;
  terms: QueueTerms;
  /** On the controller's clock. */
  dueAt: number;
  wasDelivered?: boolean;
}

/** A late call of the healthy runs. `cause` and `call` are kinds of call: see `kindKeyOf`. */
export interface ExpectedCall {
  cause: string;
  call: string;
  count: number;
  /** How many causes of that kind they followed. */
  causeCount: number;
  /** The longest that one came after its cause. */
  afterMs: number;
  /** How many calls of its kind the whole run made, late or not. */
  total?: number;
}

/** A kind of call that came late in a watched run. */
export interface SeenLate {
  call: string;
  count: number;
  /** How many calls of its kind the run recorded, late or not. */
  total: number;
}

/** How long a faulted execution stays quiet before it ends, since one like it has ended too soon. */
export interface Linger {
  /** The kinds of call whose failure sets the work off. Absent if any fault may. */
  after?: string[];
  ms: number;
}

/** What the healthy runs have taught about work that no caller waits for. */
export interface LateLessons extends Pick<LateWorkSettings, 'origins' | 'jobTables' | 'staggerMs'> {
  /** While it is not known what to expect: how long a stack that seems to be done is watched. */
  watchMs: number;
  /** What the last watch of this test saw. Once that has come again, the watch is cut short. */
  seenLate?: SeenLate[];
  /** How long a new test must be watched. Absent until the whole suite has been. */
  surveyedMs?: number;
  /** While a test is watched: for how long after its end a timer may still fire. */
  timersMs?: number;
  /** That holds even if the test fails, as a whole suite may whose tests pass one by one. */
  outlastsFailure?: boolean;
  lingers?: Linger[];
  expected: ExpectedCall[];
  /** By kind of entry request: in how many healthy runs all its work was over when it was answered. */
  overAtReply?: Record<string, number>;
  /** The kinds of request or job whose late calls have often failed, and were never tried again. */
  neverRetry?: string[];
  /** It is a replay, whose outcome counts only if the test itself has had the same. */
  isReplay?: boolean;
  /** The kinds of message that stay queued even when all is well. */
  parked: string[];
  /** Deliveries that their consumer keeps for a later day. They are not followed. */
  kept: CallPattern[];
  /** The calls that stayed with their request when it was put off. See `ownCallsIn`. */
  provenOwn?: string[];
  /** What the idle stack did. */
  idle: CallShape[];
  /** What it did besides in a second, longer watch. Absent until there has been one. */
  slowIdle?: CallShape[];
  /** Idle calls that the test's requests make too. */
  shared?: CallShape[];
}

export const NO_LATE_LESSONS: LateLessons = {
  watchMs: 0,
  expected: [],
  parked: [],
  kept: [],
  idle: [],
  origins: [],
  jobTables: [],
};
