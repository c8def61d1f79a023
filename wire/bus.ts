import type { Arming } from './arming';
import type { BlindSpot, CallRecord, Sighting } from './call';
import type { TestExchange, TestRequest } from './test-exchange';
import type { SentClues } from './late-work';
import type { OrderSignal } from './order';
import type { OutsideMessage, OutsideVerdict } from './outside';
import type { QueueCount, QueueName } from './queue-count';

/** From the controller to every sidecar. Each one with a `round` is answered with a `Status`. */
export type Order =
  | { type: 'arm'; round: string; arming: Arming }
  /** Renews the lease. */
  | { type: 'poll'; round: string }
  /** Cuts what is still held, sends the remaining records, then answers with a `tally`. */
  | { type: 'disarm'; round: string }
  /** Lowers the hold limit for the rest of the execution, also for calls that are held already. */
  | { type: 'shorten'; holdLimitMs: number }
  | { type: 'resume'; ticket: string }
  | { type: 'second-request'; request: TestRequest }
  /** The run's certificate authority has changed, so what was learned under the last one is void. */
  | { type: 'new-authority' }
  /** A command has taken the stack over. What an earlier one let out of the stack is in doubt again. */
  | { type: 'new-command' }
  /** This sidecar's service is dead, as its `crash` notice asked. */
  | { type: 'killed'; round: string; sidecar: string }
  /** Answered with `queues`. The messages that wait in those of `empty` are thrown away. */
  | { type: 'queues'; round: string; empty: QueueName[] }
  /** Only this sidecar answers, with `sockets`. */
  | { type: 'sockets'; round: string; sidecar: string }
  | { type: 'admit'; ticket: string };

/** Work of one kind at one sidecar. */
export interface Activity {
  inFlight: number;
  /** Since the last of it ended; null when there has been none in this execution. */
  quietMs: number | null;
}

/** The account of a finished execution, which lets the controller notice lost records. */
export interface Tally {
  execution: string;
  /** Records sent. */
  recorded: number;
  /** Calls past `CALL_LIMIT`, and any whose evidence could not be made. */
  dropped: number;
  sightings: Sighting[];
  /** The values that were redacted, so that the controller can find them elsewhere too. */
  secrets: string[];
  /** Since the sidecar started, because connections outlive executions. */
  blindSpots: BlindSpot[];
}

export interface Status {
  type: 'status';
  round: string;
  sidecar: string;
  service: string;
  /** The sidecar's own IP addresses. */
  addresses: string[];
  /** Null when not armed: never armed, disarmed, restarted, or past its lease. */
  execution: string | null;
  /** Marked requests into the service, and attributed calls out of it. */
  marked: Activity;
  /** Unmarked entry requests that have been admitted. */
  unmarked: Activity;
  /** Calls that a fault keeps waiting. They count as in flight too. */
  holding: number;
  /** The targets whose faults have fired. */
  fired: string[];
  /** Its service has logged in to a broker, so `queues` may have something to count. */
  knowsBroker: boolean;
  /** Only in answer to `disarm`, and only from a sidecar that was still armed. */
  tally?: Tally;
  queues?: QueueCount[];
  /** The kernel's tables of TCP sockets, then a `socket:[INODE]` for each of the sidecar's own. */
  sockets?: string;
}

/** The test is held up until the controller has looked at the stores, and says `resume`. */
export interface Pause {
  ticket: string;
  before: 'request' | 'reply';
  /** On the clock of `CallRecord`. */
  at: number;
}

/** From a sidecar to the controller. */
export type Notice =
  | Status
  | { type: 'calls'; sidecar: string; execution: string; calls: CallRecord[] }
  | { type: 'exchange'; execution: string; exchange: TestExchange }
  /** Of a race with another customer. It is answered with a `second-request`. */
  | { type: 'first-request'; execution: string; request: TestRequest }
  | ({ type: 'paused'; execution: string } & Pause)
  /** The sidecar has just seen one call more than `CALL_LIMIT`. */
  | { type: 'overflow'; sidecar: string; execution: string }
  /** A fault wants this sidecar's service killed. */
  | { type: 'crash'; sidecar: string; execution: string }
  /** An entry request waits until work of the other kind has settled across the whole stack. */
  | { type: 'waiting'; execution: string; ticket: string; marked: boolean };

export interface Topics {
  orders: Order;
  notices: Notice;
  /** A client failed because its TLS was opened. Its route is passed through from now on. */
  refusals: { sidecar: string };
  /** From each sidecar to all the others, and to the controller. */
  clues: SentClues;
  /** From a sidecar to the others. */
  signals: { execution: string; signal: OrderSignal };
  /** From a sidecar to the controller, about traffic that leaves the stack. */
  outside: OutsideMessage;
  'outside-verdicts': { ticket: string; verdict: OutsideVerdict };
}

/**
 * Delivers each publisher's messages in order, at most once, to whoever is subscribed at the time.
 * A message sent while the bus is down is lost, never repeated: tallies reveal the loss.
 */
export interface Bus {
  publish<T extends keyof Topics>(topic: T, message: Topics[T]): void;
  /** Resolves once messages will arrive. The subscription survives reconnections. */
  subscribe<T extends keyof Topics>(topic: T, receive: (message: Topics[T]) => void): Promise<void>;
  hasListener(topic: keyof Topics): Promise<boolean>;
  close(): Promise<void>;
}
