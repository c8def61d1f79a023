import type { PROTOCOL_TRAITS } from './protocols';

export type ProtocolName = (typeof PROTOCOL_TRAITS)[number]['name'];

/** The caller of every entry request. */
export const TEST_CALLER = 'test';

/** A body is captured up to this many bytes, after decompression. The rest streams unseen. */
export const CAPTURE_LIMIT = 64 * 1024;

/** A message is kept whole up to this size, to be sent twice, late or in part. */
export const GATHER_LIMIT = 8 * 1024 * 1024;

/** The reply to an entry request is compared by its bytes up to here, and by a digest beyond. */
export const EXACT_REPLY_LIMIT = 8 * 1024 * 1024;

/** A request or reply as evidence: redacted, decoded to text, and cut at the capture limit. */
export interface Message {
  headers: [name: string, value: string][];
  /**
   * HTTP bodies stay as they are. Other protocols give JSON: a mail is `{from, to, subject, text}`,
   * a Redis command `{args}`, a query `{sql, params}`, an RPC its decoded message.
   */
  body: string;
  /** Bytes on the wire. */
  size: number;
  truncated: boolean;
}

export type ReplyClass = 'success' | 'client-error' | 'server-error';

export interface Reply extends Message {
  /** A short code in the protocol's own terms: `200`, `UNAVAILABLE`, `250`, `OK`, `40001`. */
  result: string;
  class: ReplyClass;
}

/** A reply whole and before redaction. It lives in memory and on the bus, and is never stored. */
export interface ExactReply {
  headers: [name: string, value: string][];
  /** Base64 of the content-decoded bytes; for an RPC, of its messages as JSON. */
  body: string;
  /** A SHA-256 that stands for whatever `body` had no room for. */
  restDigest?: string;
}

/** What a request said before redaction. Like an `ExactReply`, it is never stored. */
export interface ExactRequest {
  query?: string;
  body: string;
  /** The values that its relay took out of `body`. */
  hidden: string[];
}

/** How a call ended for its caller. */
export type Ending =
  | 'replied'
  /** The connection or stream was cut, by the dependency or by a fault. */
  | 'reset'
  /** The caller gave up first. */
  | 'abandoned'
  /** The caller never gave up on injected silence, so the hold limit cut it. */
  | 'hold-limit'
  /** Still running when the execution ended. */
  | 'unfinished';

/** The evidence that ties a call to its execution and parent. `assumed`: the test marks nothing. */
export type Attribution =
  | 'header'
  | 'trace'
  | 'inferred'
  | 'assumed'
  /** It delivers the very message or job that its parent queued. */
  | 'message'
  /** No request was waiting for it, and it carries an id or an address that its parent's work did. */
  | 'value'
  /** No request was waiting for it, and the idle stack makes no such call. */
  | 'elimination';

/** What kind of call this is, apart from when it happened and what it carried. */
export interface CallShape {
  from: string;
  /** A service's name, or `host:port` outside the stack. */
  to: string;
  protocol: ProtocolName;
  /**
   * `POST /orders/17` (no query), `/shop.Cart/Add`, `MAIL`, `GET cart:17` (command and first key),
   * SQL with its literals replaced, or `TCP 5672`.
   */
  operation: string;
}

/** One call as its sidecar saw it: the caller's sidecar, or for an entry request the callee's. */
export interface CallRecord extends CallShape {
  /** Unique within the execution, and meaningless outside it. */
  key: string;
  /** Null for an entry request. */
  parentKey: string | null;
  /** The HTTP query string, without `?`. */
  query?: string;
  attribution: Attribution;
  /** Several marked requests could have caused this call, and the sidecar chose the likeliest. */
  parentUncertain?: boolean;
  /** An entry request that reads the very same as an earlier one, with no write in between. */
  poll?: boolean;
  /** The callee is not part of the stack. */
  outside?: boolean;
  /** The call may change the dependency's state. */
  write: boolean;
  /** The same for the calls of one transaction, and for no other. */
  transaction?: string;
  /** It commits or rolls back. */
  endsTransaction?: boolean;
  /** The dependency accepted the write, and then undid it with its transaction. */
  rolledBack?: boolean;
  /** It queues a job or publishes a message. */
  enqueues?: boolean;
  /** A broker hands a message or a job to its consumer. */
  delivery?: boolean;
  /** Stands for an id that the sender gave its job. The queue takes each such job only once. */
  jobId?: string;
  /** A delivery to whoever is listening at the time, as from Redis's PUBLISH or NOTIFY. */
  notification?: boolean;
  /** A request into a service that is not made for a waiting caller, as a webhook is. */
  callback?: boolean;
  /** Milliseconds on the monotonic clock, which all containers of one engine share. */
  startedAt: number;
  endedAt: number;
  request: Message;
  /** What the dependency really answered, if it did. */
  reply: Reply | null;
  /** What it answered the first time, if a fault delivered the request again. */
  firstReply?: Reply;
  /** What the caller got in place of `reply`, when a fault made up or altered an answer. */
  substitute?: Reply;
  /** What the caller of an entry request got. */
  exactReply?: ExactReply;
  /** Of a write whose query or body lost something to redaction. */
  exactRequest?: ExactRequest;
  /** The request or its reply is a stream, so it cannot be garbled or delivered twice. */
  streamed?: boolean;
  ending: Ending;
  /** The id of the target that this call matched. */
  target?: string;
  /** The fault that fired on this call, as planned: `error:503`. */
  fault?: string;
  /** It was kept waiting while other work ran. */
  held?: boolean;
  /** It is the second of two entry requests, and is recorded as a call of the first. */
  second?: boolean;
  /** Of the first of two entry requests, which ends only once both are answered: when it was. */
  answeredAt?: number;
  /** Of the same: the test got the second's reply. */
  gotSecondReply?: boolean;
}

/** What decides which faults apply to a call. */
export type CallRole = Pick<
  CallRecord,
  'protocol' | 'write' | 'delivery' | 'notification' | 'callback'
> & {
  /** Of an entry request: its work writes to something that it has read. */
  readsThenWrites?: boolean;
};

export type SightingReason =
  /** No request of any kind could have caused it. */
  | 'background'
  /** An unmarked request caused it, or it is itself an unmarked request into a service. */
  | 'unmarked'
  /** Marked and unmarked work were both under way. */
  | 'ambiguous'
  /** It matches the arming's `noise` or `exclude`. */
  | 'noise';

/** Calls that were understood but belong to no execution, counted by shape. */
export interface Sighting extends CallShape {
  reason: SightingReason;
  outside?: boolean;
  count: number;
  /** Of noise, at its caller: how many came while a marked request was at work there. */
  amid?: number;
}

/** Traffic that passes through unread. */
export interface BlindSpot {
  from: string;
  /** `service:port` or `host:port`. */
  to: string;
  /** `unknown protocol`, `TLS`, `STARTTLS`, `malformed HTTP`, ... */
  reason: string;
  outside?: boolean;
  /** What `from` sent during the execution, any of which may be a write. It is never stored. */
  sends?: { at: number; size: number }[];
}
