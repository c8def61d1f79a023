import type { SidecarSettings } from '../../wire/arming';
import type { Ending, ProtocolName, ReplyClass } from '../../wire/call';
import type { Interference } from '../../wire/faults/definition';
import type { QueueTerms } from '../../wire/late-work';
import type { QueueCount } from '../../wire/queue-count';
import type { TestRequest } from '../../wire/test-exchange';
import type { WholeBody } from './whole-body';

/** What a relay knows of a request before it forwards any of it. */
export interface CallHead {
  protocol: ProtocolName;
  /** See `CallShape.operation`. */
  operation: string;
  query?: string;
  write: boolean;
  /** See `CallRecord` for these three. */
  enqueues?: boolean;
  delivery?: boolean;
  /** A delivery in the same reply as the one before, which its worker therefore has yet to get. */
  batched?: boolean;
  notification?: boolean;
  /** Equal in a call that queues a message and in each delivery of that message. */
  ties?: string[];
  /** Of a call with `ties` that is no delivery. By default, a broker pushes it to its consumer. */
  queueing?: QueueTerms;
  /** What it queues is there only once its transaction commits. */
  awaitsCommit?: boolean;
  /** A worker's polling or bookkeeping, unless a request in its service is waiting for it. */
  chore?: boolean;
  /** The value of the execution header. */
  mark?: string;
  traceparent?: string;
  /** The `Host` or `:authority`, which names a callee outside the stack. */
  authority?: string;
  /** The request or its reply is a stream, so it cannot be garbled or delivered twice. */
  streaming?: boolean;
  /** See `CallRecord.transaction`. */
  transaction?: string;
  /** Its sender may wait for an answer before it has sent all of the body. */
  openEnded?: boolean;
  /** It ends the transaction of the calls before it on its connection, and belongs where they do. */
  endsTransaction?: boolean;
  /** No parser follows it, so it is a call only to a dependency that the user opted in. */
  unread?: boolean;
}

/** A request or reply before decoding and redaction, which are the tap's work. */
export interface Capture {
  headers: [name: string, value: string][];
  /** At most `CAPTURE_LIMIT` bytes, without framing. See `Message.body`. */
  body: Buffer | string;
  size: number;
  truncated: boolean;
  /** What the relay has itself taken out of `body`, knowing its protocol. */
  secrets?: string[];
}

export interface ReplyCapture extends Capture {
  result: string;
  class: ReplyClass;
  /** It is not one whole message, such as a fault could wait for. */
  streamed?: boolean;
  /** All of the body, where the call `keepsWholeReply`. */
  whole?: WholeBody;
  /** `whole` as text, from a protocol whose `body` is text. */
  wholeText?: string;
}

/** A relay's only view of executions, attribution and plans. */
export interface Tap {
  /** Null outside an execution, when a relay need only keep track of message boundaries. */
  readonly settings: SidecarSettings | null;
  /** Keeps a request or a delivery waiting while other work gets out of its way. Usually null. */
  admit(head: CallHead): Promise<void> | null;
  /** Whether `begin` needs the request's body, up to the capture limit, to recognise a target. */
  needsBody(head: CallHead): boolean;
  /** Null when the call is of no interest: relay it untouched. */
  begin(head: CallHead, request: Capture): OpenCall | null;
  /** Lists the connection as a blind spot; the relay then pipes it. */
  passThrough(reason: string): void;
  /** Says that a queue keeps these records in the store at the other end. See `QueueRecords`. */
  noteQueueRecords(pattern: string): void;
  /** What this service's connections share about the broker at the other end, under this name. */
  queuesAt<T extends BrokerQueues>(name: string, create: () => T): T;
}

export type QueuedMessages = Omit<QueueCount, 'broker'>;

export interface BrokerQueues {
  /** Never rejects. The messages that wait in the queues of `empty` are thrown away. */
  count(empty: string[]): Promise<QueuedMessages[]>;
}

export interface OpenCall {
  /** False when only the call's start and end matter, so that nothing need be captured. */
  readonly recording: boolean;
  /** The reply's capture must have a `whole` body. Only an entry request asks for that. */
  readonly keepsWholeReply: boolean;
  /** The execution header to forward: a value to set, null to remove, undefined to leave. */
  readonly mark: string | null | undefined;
  readonly interference: Interference | null;
  /** Of a second request that is another customer's: what to send. */
  readonly other?: TestRequest;
  /** Keeps the reply to an entry request waiting while the stores are read. Usually null. */
  beforeReply(): Promise<void> | null;
  /** Report this the moment that the interference takes effect, and not if it never does. */
  fired(): void;
  /**
   * Keeps the call waiting. `then` runs after `ms` (by default the hold limit) or when the execution
   * ends, and never once the call has finished.
   */
  hold(then: () => void, ms?: number): void;
  /** The dependency's reply to a request that it is about to get again. */
  noteFirstReply(reply: ReplyCapture): void;
  /** Its receiver is done with it, and it stays open only for its repeat or its second. */
  handled(): void;
  /**
   * Under an interference that is `together`: the second request once it is due, or null if it never
   * is. `sendFirst` is called unless the second is to go before, and resolves with the first's reply.
   */
  beginSecond(sendFirst: () => Promise<unknown>): Promise<OpenCall | null>;
  /** Says that its caller gets the second request's reply. */
  gotSecondReply(): void;
  /** Only the first report counts. A call that turns into an endless stream finishes as it does. */
  finish(report: CallReport): void;
}

export interface CallReport {
  /** The whole request, if `begin` saw only a part. */
  request?: Capture;
  /** The dependency's real reply. */
  reply: ReplyCapture | null;
  substitute?: ReplyCapture;
  ending: Ending;
  /** Of a delivery whose message its broker has kept: how soon that is due again. */
  againInMs?: number;
}
