import type { Attribution, CallRole, Ending, Message, Reply } from '../../../wire/call';
import type { Phase } from '../../../wire/faults/definition';
import type { Excuse } from '../difference';
import type { Effect } from '../outcome';
import type { ShownChange } from '../state-change';
import type { CallResult } from './execution';

/** Everything kept about one execution. */
export interface ExecutionDetail {
  id: string;
  /** The id of the healthy execution that it is compared with. */
  healthy: string;
  /** In the order that they started, entry requests included. */
  calls: CallDetail[];
  /** The ids of healthy calls that did not happen. */
  missing: string[];
  effects: Effect[];
  /** As they were read, redacted. */
  observations: Record<string, unknown>;
  /** Why some of what differs is no part of the outcome. */
  excuses?: Excuse[];
  /** The first of the changes in the stores, with internal records last. */
  rows?: ShownChange[];
  testOutput: string;
  logs: Record<string, string>;
}

export interface CallDetail extends CallResult, Pick<CallRole, 'delivery' | 'callback'> {
  /** Against the healthy execution. */
  change: 'same' | 'injected' | 'added' | 'changed';
  /** One that `forcesOrder` changes when the call runs, and nothing about its work or its reply. */
  fault?: { kind: string; phase: Phase; description: string; forcesOrder?: boolean };
  /** It was kept waiting while other work ran. */
  held?: boolean;
  /** It is the second of two requests, or was made for it. */
  second?: boolean;
  write?: boolean;
  /** It is an entry request like one that the outcome's harm is about. */
  harmed?: boolean;
  /** The operation with its real ids and query. */
  actual: string;
  attribution: Attribution;
  indistinguishable?: boolean;
  /** Milliseconds since the execution's first call. */
  startMs: number;
  endMs: number;
  ending: Ending;
  /** Whether the caller got a successful reply. */
  succeeded: boolean;
  request: Message;
  /** The dependency's real reply. */
  reply: Reply | null;
  /** What the caller got instead, when that was a reply too. */
  substitute?: Reply;
}
