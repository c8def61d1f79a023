// All that one execution gave the customer and did to the business, as it was seen: not yet
// compared with anything, and not redacted. It stays in memory.
import type { EffectSource, Excuse, Received, Records, RoleType } from '../../../model/difference';
import type { Period } from '../../../model/recording';
import type { Prices } from '../values/money';
import type { Inputs } from '../values/relations';

export interface SeenReply {
  got: Received;
  status?: string;
  /** Its headers and its body, as data. */
  content?: Record<string, unknown>;
  /** It redirects to the page that the customer came from, or to a form that they have had. */
  leadsBack?: boolean;
  /** The request was tried with its work refused, and gave this same reply. */
  isLikeRefusal?: boolean;
  /** It holds a secret, as the reply to a login does. */
  givesCredential?: boolean;
  /** It was read before a worker had made up for a fault. */
  early?: boolean;
  lateUpdates?: LateUpdate[];
}

/** A field that late work updated, in a table that a request read. */
export interface LateUpdate {
  /** See `plainName`. */
  name: string;
  /** The update's statement, with its values. */
  sent: string;
  /** Against the read, which may or may not have seen an update that came `during` it. */
  when: 'before' | 'during' | 'after';
}

/** An entry request. A read that the test repeats until it changes is one request. */
export interface SeenRequest {
  /** The same for this request in every execution. */
  key: string;
  /** The same for every time that the test sends it. */
  attempt: string;
  /** `shop POST /checkout` */
  name: string;
  /** See `routeOf`. */
  route?: string;
  /** The same only for requests with the very same path, query and body. */
  target: string;
  write: boolean;
  /** One of its headers holds a secret, such as a cookie or a token. */
  hasCredential?: boolean;
  /** A fault fired on it, or on a call that it caused. */
  faulted: boolean;
  /** It was over, with all that it caused, when the first fault fired. */
  beforeFault?: boolean;
  /** Of a write: another entry request was in flight at the same time. */
  overlaps?: boolean;
  /** One for each time that it was polled. */
  replies: SeenReply[];
  /** The words that it was given before it wrote anything. */
  readFirst: { service: string; isStore: boolean; words: string[] }[];
  /** By service, how many bytes it sent of which nobody can say what they did. */
  unread?: Record<string, number>;
}

export interface SeenEffect {
  name: string;
  noun: string;
  source: EffectSource;
  /** The key of the entry request that caused it, where that is known. */
  request?: string;
  value: unknown;
  /** What the record held before the execution, if it existed. */
  before?: unknown;
  /** The field that holds the record's own id. */
  idField?: string;
  /** An observation shows it, but it was there before and has not changed. */
  untouched?: boolean;
  /** The service that an observation asked for it. */
  observedAt?: string;
  /** Its table, or its family of keys or files. */
  records?: Records;
  /** Of a new or removed row in a table of names and values: the name of its own role, if any. */
  setting?: string;
  /** By field, the table whose ids it holds, or `ANY_TABLE`. */
  references?: Record<string, string>;
  /** The fields that an update moved from an earlier time to the present. */
  stamped?: string[];
  /** How many writes its request made to its table. */
  writes?: number;
  /** One of those writes began after the first fault had fired. */
  afterFault?: boolean;
  /** It was complete when its request was answered. */
  prompt?: boolean;
  /** It was complete when the first fault fired. */
  beforeFault?: boolean;
  /** See `EffectDifference`. */
  leavesApp?: boolean;
  label?: string;
  /** Its callee writes to a store as well. */
  relayed?: boolean;
  /** How often the very same write was carried out again, by a dependency that may count it once. */
  repeats?: number;
  /** What shows that its repeats counted once. */
  countedOnce?: string;
  /** What would show the harm of a second one, so that this call need not. */
  shownBy?: string;
}

/** What the healthy runs, or the config, say of a table, a column, a setting, or a family of keys or files. */
export interface Role {
  type: RoleType;
  looksLike?: string;
  /** The config says so. */
  isRuled?: boolean;
  /** Of a reference: the table that it points at, or `ANY_TABLE`. */
  to?: string;
}

/** By the name of the records. */
export type Roles = Record<string, Role>;

export interface History {
  period: Period;
  requests: SeenRequest[];
  effects: SeenEffect[];
  roles?: Roles;
  /** What changed, and is no effect of any request. */
  excuses?: Excuse[];
  inputs?: Inputs;
  /** The words of the errors that Heckler made up. */
  injected?: string[];
  prices?: Prices;
  /** The observations that were read or reported, even if they were empty. */
  observed: string[];
  /** How many times a dependency got a write. */
  writeCalls: number;
  crashed: string[];
  stillQueued: string[];
}
