// How work is followed past the reply: through queues, callbacks and timers.
import type { Arming, CallPattern } from './arming';
import type { Attribution, CallShape } from './call';
import type { TableClaim } from './protocols/traits';

/** Stands for the execution while there is none. */
export const INTERLUDE = 'interlude';

export interface LateWorkSettings {
  /** How long after a request its calls may start. Absent: for as long as the execution lasts. */
  reachMs?: number;
  origins: Origin[];
  /** The tables that workers take jobs from. */
  jobTables: JobTable[];
  /** Each new request of the test is put off by this long, to see which late calls move with it. */
  staggerMs?: number;
  /** No execution is running. Sidecars only look out for the last one's stragglers. */
  interlude?: boolean;
}

export interface JobTable extends TableClaim {
  /**
   * `own`: it is a queue's own record. `business`: the app also uses its rows, as it does orders
   * that a worker picks up. `unproven`: no job has been seen to pass through it yet.
   */
  role: 'own' | 'business' | 'unproven';
  /** The app keeps tables of its own in the library's schema, so not all that is there is the queue's. */
  sharesSchema?: boolean;
}

/** Tables, or keys, that a queue keeps for itself. */
export interface QueueRecords {
  store: string;
  /** The source of a RegExp for a key, or for a table's name with or without its schema. */
  pattern: string;
}

/** Learned from the healthy runs: which of the test's requests sets off a late call. */
export interface Origin {
  call: CallPattern;
  entry: CallPattern;
  marked: boolean;
  /** From the reply to that request. */
  afterMs: number;
  /** No other request makes such a call, so it is late work even while one is in flight. */
  exclusive: boolean;
}

/** What may set off work later: a request into a service, a message, or its delivery. */
export interface Lead extends CallShape {
  kind: 'request' | 'message' | 'delivery';
  /** Its call's key. Unmarked work has keys too, which no record bears. */
  key: string;
  target?: string;
  marked: boolean;
  write: boolean;
  startedAt: number;
  /** Of a message: see `CallHead.ties`. */
  ties?: string[];
}

/** How a message waits for its consumer. */
export interface QueueTerms {
  queue: string;
  /**
   * `fleeting`: nothing says that it will ever be delivered, as of a notification. `perhaps-polled`:
   * nor that it was added, but if so it waits for a poll.
   */
  handover: 'pushed' | 'polled' | 'perhaps-polled' | 'fleeting';
  dueInMs?: number;
  /** What makes it due at once, if it is delayed. See `Store.hasten`. */
  hastening?: string[];
  /** Queueing it again does nothing, because it has an id of the sender's choosing. */
  once?: boolean;
}

/** A call that began with no caller waiting for it, or that seemed to. */
export interface LateCall extends CallShape {
  startedAt: number;
  /** The key of the lead that it was tied to. Null when there was none. */
  cause: string | null;
  attribution: Attribution;
  /** Another request might as well have caused it. */
  uncertain: boolean;
  values: number[];
}

/** What sidecars tell each other and the controller. `values` are digests of ids and addresses. */
export type Clue =
  | { type: 'lead'; lead: Lead; values: number[] }
  /** A lead has ended, or a call beneath it has. */
  | { type: 'learned'; key: string; values: number[]; endedAt?: number }
  /** The broker has the message of this lead. */
  | { type: 'queued'; key: string; terms: QueueTerms }
  /** A delivery is over. Its message may be due again. */
  | { type: 'handled'; tie: string; againInMs?: number }
  | { type: 'late'; call: LateCall }
  | { type: 'records'; records: QueueRecords }
  /** Once its sender hears this back, it has heard every clue that was sent before. */
  | { type: 'echo'; id: number };

export interface SentClues {
  execution: string;
  sidecar: string;
  clues: Clue[];
}

/** The key of the entry request that a call descends from. */
export const entryKeyOf = (key: string): string => key.replace(/\/.*/, '');

/** What a sidecar arms itself with between executions, so that no late work passes unseen. */
export function interludeAfter(arming: Arming): Arming {
  const { lateWork } = arming;
  return {
    ...arming,
    execution: INTERLUDE,
    leaseMs: arming.interludeMs ?? arming.leaseMs,
    assumeMarked: false,
    targets: [],
    pausesTest: false,
    lateWork: { origins: [], jobTables: lateWork.jobTables, interlude: true },
  };
}
