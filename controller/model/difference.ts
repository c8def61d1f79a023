// An outcome: how an execution differs from the healthy one.

/** Worst first. An outcome has the first that applies to any of its entry requests. */
export const HARMS = [
  'doubled',
  'race',
  'half-done',
  'silent-loss',
  'not-healed',
  'crash',
  'unknown',
  'hang',
  'wrong-reply',
  'clean-failure',
  'internal-only',
] as const;

export type Harm = (typeof HARMS)[number];

/** What the customer got. `waiting`: nothing yet, at the test's end or the hold limit. */
export type Received = 'success' | 'client-error' | 'server-error' | 'nothing' | 'waiting';

/** One place in a reply or a record that does not hold what it does when healthy. */
export interface ValueChange {
  /** `body.items`, `headers.location`, `status`. Empty for the whole value. */
  path: string;
  /** `moved`: a counter, whose `value` and `usual` say how far it moved. */
  type: 'changed' | 'moved' | 'absent' | 'added' | 'missing-item' | 'extra-item' | 'reordered';
  /** The value that was there; of a missing item, what tells it from the others. */
  value?: unknown;
  /** What is there when healthy: a value, or a shape such as `<a uuid>`. */
  usual?: unknown;
  /** Of a number that starts from the same in every run: the change, had it been a counter. */
  asMoved?: ValueChange;
}

/** Where an effect was seen. The earlier ones say more about the business. */
export const EFFECT_SOURCES = ['observation', 'store', 'call', 'bookkeeping'] as const;

export type EffectSource = (typeof EFFECT_SOURCES)[number];

export interface EffectDifference {
  /** An observation's name, a table with its store, or a call: `pay POST /charges`. */
  name: string;
  /**
   * `remains`: it is as when healthy, though its request failed. `repeated`: it was carried out
   * again, and nothing shows whether that counted. `unread`: something was sent that may be a write.
   */
  type: 'missing' | 'doubled' | 'extra' | 'changed' | 'remains' | 'repeated' | 'unread';
  count: number;
  /** What tells the record from others of the same name. */
  which?: unknown;
  /** Of an extra record. */
  record?: unknown;
  /** Of a changed record, or of a counter that moved several times as far. */
  changes?: ValueChange[];
  source: EffectSource;
  /** What a sentence calls it: `order`, `row in orders`. */
  noun: string;
  /** The amount that the record holds: `$10`. */
  money?: string;
  /** What the record calls itself: `siteurl`, `Fix the boiler`. */
  label?: string;
  /** Of a call: it goes to something other than a store or a queue, as a charge or a mail does. */
  leavesApp?: boolean;
  /** Of a call: its callee writes to a store as well. */
  relayed?: boolean;
  /** A rule has excused it. Such an effect is listed only in `unexplained`. */
  excused?: boolean;
  /**
   * The work of a request that is usually refused is listed both as the `extra` record that it is,
   * and as the `doubled` one that format 2 took it for.
   */
  ofRefused?: boolean;
  /** It is excused as a queue's own record. */
  ofQueue?: boolean;
  /** The internal records that it is one of. Such an effect is listed only in `unexplained`. */
  records?: Records;
}

/** A table, a column, or a family of keys or files. */
export interface Records {
  type: 'table' | 'column' | 'keys' | 'files';
  /** With its store: `db audit_log`, `db orders.updated_at`, `redis cache:{id}`. */
  name: string;
  /** What it looks like, which may suggest an answer: `a cache`. */
  looksLike?: string;
}

/**
 * `met`: a customer was seen to meet its values. `presumed`: nothing speaks for or against that.
 * `reference`: it is a column that holds the ids of other rows.
 */
export type RoleType = 'met' | 'presumed' | 'internal' | 'queue' | 'bookkeeping' | 'reference';

/** Why something that differs from the healthy runs is no part of the outcome. */
export interface Excuse {
  basis: 'measured' | 'decided';
  /** An effect's name, or the entry request whose reply it is. */
  about: string;
  /** A clause: `it was over before the first fault`. */
  because: string;
}

export interface RequestDifference {
  /** The entry request: `shop POST /checkout`. */
  request: string;
  /** What tells it from others with the same path: `POST /wp/v2/tags`. For showing only. */
  route?: string;
  got: Received;
  /** The status, where it is not the healthy one. */
  status?: string;
  /** The healthy status, beside another. */
  usualStatus?: string;
  /** The customer was told of a failure, or of nothing. Its status may still be 200 or 302. */
  failed?: boolean;
  /** Its reply, which has the status of a success, quotes the injected error. For showing only. */
  echoesFault?: boolean;
  /** It was refused, though no fault touched it and no earlier failure accounts for that. */
  unprovoked?: boolean;
  /** The earlier request in which the fault fell, and which succeeded. For showing only. */
  after?: string;
  /** It differs from what two requests give when they take turns. For showing only. */
  raced?: boolean;
  /** Of a race in which both requests succeeded: one is refused when they take turns. */
  refusedInTurn?: boolean;
  /** What the customer got for the same request before they sent it again. */
  gotFirst?: string;
  /** The healthy test sends no such request. */
  unexpected?: boolean;
  reply: ValueChange[];
  effects: EffectDifference[];
  /** Absent where the request only reveals what happened to an earlier one. */
  harm?: Harm;
}

/** How many effects of one name there are, beside the healthy execution. */
export interface EffectCount {
  name: string;
  source: EffectSource;
  /** For each record, the amount that it holds, if any. */
  amounts: (string | null)[];
  usualAmounts: (string | null)[];
}

export interface Difference {
  format: 2;
  /** Only those that differ, in the order that the test sent them. */
  requests: RequestDifference[];
  /** Observations that the healthy test reported, and this one failed before reporting. */
  unreported?: string[];
  crashed?: string[];
  /** With the faults over, the healthy test no longer gave the healthy outcome. */
  notHealed?: boolean;
  /** Queues that still held work at the end: `rabbitmq receipts`. */
  stillQueued?: string[];
  /** Records that differ, and that no customer was seen to meet. They are not among the effects. */
  internal?: Records[];
  excuses?: Excuse[];
  /** The requests as they differed before any of that was set aside. Absent if nothing was. */
  unexplained?: RequestDifference[];
  /** Every effect, changed or not. For showing only. */
  counts: EffectCount[];
  /** How many entry requests the healthy test sends. For showing only. */
  requestCount: number;
}

/**
 * What a decision is about: a difference without what is only shown beside it, in few enough words
 * for a reviewer. Its fingerprint is the id of the question.
 */
export interface Essence {
  requests?: RequestEssence[];
  unreported?: string[];
  crashed?: string[];
  notHealed?: boolean;
  stillQueued?: string[];
  /** Only where nothing else differs. */
  internal?: string[];
}

export interface RequestEssence {
  request: string;
  got: Received;
  status?: string;
  gotFirst?: string;
  reply?: ChangeEssence[];
  /** `all`: the request failed, yet every effect of it is there. */
  effects?: 'all' | EffectEssence[];
}

export type ChangeEssence = Omit<ValueChange, 'usual' | 'asMoved'>;

export interface EffectEssence extends Pick<
  EffectDifference,
  'name' | 'type' | 'which' | 'record'
> {
  /** Absent for one. */
  count?: number;
  changes?: ChangeEssence[];
}
