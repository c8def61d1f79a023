// All that one execution gave the customer and did to the business, as it was seen: not yet
// compared with anything, and not redacted. It stays in memory.
import type { Period } from '../../../model/recording';
import type { EffectSource, Received } from '../../../model/difference';

export interface SeenReply {
  got: Received;
  status?: string;
  /** Its headers and its body, as data. */
  content?: Record<string, unknown>;
  /** It was read before a worker had made up for a fault, so its content is not compared. */
  early?: boolean;
  toCome?: FieldToCome[];
}

/** A field that late work updated after a read had begun, so that the read may find it empty. */
export interface FieldToCome {
  /** See `plainName`. */
  name: string;
  /** The update began only once the read was over, so the read cannot have seen it. */
  isAfterReply: boolean;
}

/** An entry request. A read that the test repeats until it changes is one request. */
export interface SeenRequest {
  /** The same for this request in every execution. */
  key: string;
  /** The same for every time that the test sends it. */
  attempt: string;
  /** `shop POST /checkout` */
  name: string;
  write: boolean;
  /** A fault fired on it, or on a call that it caused. */
  faulted: boolean;
  /** One for each time that it was polled. */
  replies: SeenReply[];
  /** The words that dependencies gave it before it wrote anything. */
  readFirst: string[];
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
  /** Something else shows what came of it, so that a repeat of it is no harm in itself. */
  mayRepeat?: boolean;
}

export interface Snapshot {
  period: Period;
  requests: SeenRequest[];
  effects: SeenEffect[];
  /** The observations that were read or reported, even if they were empty. */
  observed: string[];
  /** How many calls that write reached a dependency. */
  writeCalls: number;
  crashed: string[];
  stillQueued: string[];
}
