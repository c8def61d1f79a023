import type { ProtocolName } from './call';
import type { LateWorkSettings } from './late-work';
import type { OrderHold, SecondTiming } from './order';

/**
 * How a sidecar recognises one call. Naming calls is the controller's work; a sidecar only matches
 * the faulted calls and their ancestors. Every pattern is the source of an anchored RegExp.
 *
 * A call fits a target when its parent matched `parent` and it fits the shape and content. It
 * matches when it is the `occurrence`th call to fit under that parent.
 */
export interface Target {
  id: string;
  /** Null for an entry request. */
  parent: string | null;
  from: string;
  to: string;
  protocol: ProtocolName;
  operation: string;
  /** Operations that `operation` would match, but that are other calls. */
  except: string[];
  /** Patterns for fields of `contentOf`. An absent field is the empty string. */
  content: Record<string, string>;
  /** The content of other calls, which `content` would match too. */
  exceptContent?: Record<string, string>[];
  /** From 1. */
  occurrence: number;
  /** As `parseFault` reads it. Absent on an ancestor that is not itself faulted. */
  fault?: string;
  /** The call waits while other work runs. */
  hold?: OrderHold;
  /** Of an entry request whose fault sends a second. By default, both go at once. */
  second?: SecondTiming;
}

/** Selects calls by shape. An absent part matches everything; each is an anchored RegExp source. */
export interface CallPattern {
  from?: string;
  to?: string;
  protocol?: string;
  operation?: string;
}

/** The reply that an injected HTTP error carries. */
export interface ErrorReply {
  body?: string;
  headers?: Record<string, string>;
}

/** What stays the same from one execution to the next. */
export interface SidecarSettings {
  settleMs: number;
  holdLimitMs: number;
  /** The service at each IP address of the stack. A client at any other address is the test. */
  addresses: Record<string, string>;
  /** Learned while the stack idles. Such a call is never attributed by inference. */
  noise: CallPattern[];
  /** Noise that a request makes too. It is that request's if it comes while the request is at work. */
  shared?: CallPattern[];
  /** Calls that are never noise. */
  include: CallPattern[];
  /** Calls that never belong to an execution, whatever they carry. */
  exclude: CallPattern[];
  /** Calls that change something, or nothing, whatever their protocol suggests. */
  writes?: CallPattern[];
  reads?: CallPattern[];
  /** Dependencies (`service`, `service:port`, `host:port`) whose unread traffic counts as calls. */
  opaque: string[];
  /** Refuse connections to hosts outside the stack. Holds between executions too. */
  blockOutside: boolean;
  /** RegExp sources for secrets, on top of the built-in ones. */
  redact: string[];
  /** By HTTP status, or `default`. */
  errorReplies: Record<string, ErrorReply>;
  /** A protobuf.js JSON descriptor, for naming the fields of gRPC messages. */
  protos?: object;
  lateWork: LateWorkSettings;
}

/** Everything that a sidecar must know for one execution. */
export interface Arming extends SidecarSettings {
  execution: string;
  /** The test marks nothing, so every entry request counts as marked. */
  assumeMarked: boolean;
  /** A mark that a service forwards passes as it is. */
  keepsMarks?: boolean;
  targets: Target[];
  /** The stores are being read, so each of the test's requests and replies makes a `Pause`. */
  pausesTest?: boolean;
  /** Send each of the test's requests to the controller as an `TestExchange`. */
  transcribes?: boolean;
  /** A race's second request is another customer's. The controller words it, given the first. */
  otherCustomer?: boolean;
  /** A sidecar that hears nothing from the controller for this long disarms itself. */
  leaseMs: number;
  /** For how long it goes on looking for late work once it has been disarmed. By default, for one lease. */
  interludeMs?: number;
}

/** An entry request waits at most this long for the other kind of work to settle. */
export const ENTRY_WAIT_LIMIT_MS = 2000;

/** A sidecar records this many calls in one execution, and only counts the rest. */
export const CALL_LIMIT = 10_000;
