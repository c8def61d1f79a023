import type { Attribution, CallRole, CallShape, Ending } from '../../wire/call';
import type { Content } from '../../wire/content';
import type { HoldPoint } from '../../wire/order';

/** A call's identity beneath its parent. Its `operation` has the volatile parts normalised. */
export interface CallName extends CallShape {
  id: string;
  /** Stable content that tells the call from siblings with the same operation. */
  discriminator: Content;
  /** From 1. A retry differs from the first attempt in nothing else. */
  occurrence: number;
}

/** A name as it is kept in a plan, with what is needed to find the call again. */
export interface PathStep extends CallName {
  /** Siblings' operations that this one's template would also match. */
  except?: string[];
  /** The same for siblings' discriminators. A decision gets it from today's siblings. */
  exceptContent?: Content[];
  /** Stable content outside the identity, for when a repair gives the call a new sibling. */
  hint?: Content;
  /** The same as a digest, which is all that a decision keeps of it. */
  hintDigest?: string;
}

/** By id, the names of the healthy calls that are stored with gaps. It holds secrets. */
export type ExactNames = Record<
  string,
  Pick<CallName, 'operation' | 'discriminator'> & { shownOperation: string }
>;

/** A call's ancestors and then the call, starting from the entry request. */
export type CallPath = PathStep[];

/** The work that could get ahead of a call, and where the call would wait for it. */
export interface Passing {
  at: HoldPoint;
  /** The ids of deliveries or callbacks. */
  calls: string[];
}

/** A named call, without its bodies. */
export interface Call extends CallName, CallRole {
  /** Null for an entry request. */
  parent: string | null;
  hint?: Content;
  /** What the caller got. */
  result: string;
  succeeded: boolean;
  /** Stands for the normalised body of a successful reply. */
  replyDigest?: string;
  ending: Ending;
  /** The request or its reply is a stream, so it cannot be garbled or delivered twice. */
  streamed?: boolean;
  /** The callee is not part of the stack. */
  outside?: boolean;
  /** The dependency gave no reply, so there is none for a fault to act on. */
  unanswered?: boolean;
  /** The request carries something by which the dependency could recognise a repeat. */
  idempotent?: boolean;
  /** How long its refusal asked the caller to wait. */
  retryAfterMs?: number;
  attribution: Attribution;
  indistinguishable?: boolean;
  /** It is a poll other than the first, or is made for one. */
  poll?: boolean;
  /** It belongs to a request that only some healthy runs end with, and is not faulted. */
  parting?: true;
  /** A cut would undo it, with the rest of its transaction. */
  uncommitted?: boolean;
  /** It was still running when the test ended. */
  outlivedTest?: boolean;
  /** Milliseconds since the execution's first call. */
  startMs: number;
  endMs: number;
  /** The fault that fired on it. */
  fault?: string;
  /** Only in a healthy execution. */
  passing?: Passing;
  /** It was kept waiting while other work ran. */
  held?: boolean;
  /** It is the second of two entry requests. The first is its parent. */
  second?: boolean;
  /** Of the first of the two, which ends only once both are answered: when it was. */
  answeredMs?: number;
}
