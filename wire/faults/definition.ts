import { GRAPHQL_ERRORS } from '../protocols/http';
import type { CallRole, ProtocolName } from '../call';

/** What the caller gets. */
export type Answer =
  /** The dependency's reply; after two deliveries, the second. */
  | { type: 'reply' }
  /** The protocol's own error. Without a code, the protocol's default. */
  | { type: 'error'; code?: string }
  | { type: 'cut' }
  /** Nothing, until the caller gives up or the hold limit cuts it. */
  | { type: 'silence' }
  | { type: 'half' }
  /** The same part of the reply as `half`, then silence. */
  | { type: 'stalled' }
  | { type: 'garbled' }
  | { type: 'late'; ms: number };

/** A fault in the only terms that a relay knows. */
export interface Interference {
  /** How many times the dependency receives the request. */
  deliveries: 0 | 1 | 2;
  /** The second delivery is a request of its own, which may overlap the first. */
  together?: boolean;
  /** The last delivery waits for other work to pass it. */
  waits?: boolean;
  /** Meanwhile its sender has an answer, where the relay can give one. */
  acknowledges?: boolean;
  /** The sidecar's own service is killed while it waits, and then started again. */
  kills?: boolean;
  answer: Answer;
}

/** Whether the fault lands before the dependency does the work, or after. */
export type Phase = 'before' | 'after';

export interface FaultDefinition {
  name: string;
  /** What may follow the colon. */
  parameter?: 'code' | 'milliseconds' | 'repeat';
  /** Where only some relays can carry it out, for a reason that their traits do not give. */
  protocols?: readonly ProtocolName[];
  /** Acts on an entry request, as a customer would. Other faults never do. */
  customer?: boolean;
  /** Also lands on the later occurrences of the call. */
  persistent?: boolean;
  /**
   * Where it is tried when the user names no faults: without this, on every call but a delivery.
   * `only` completes "it is tried on ...".
   */
  byDefault?: { fits(call: CallRole): boolean; only?: string };
  interference(parameter?: string): Interference;
  /** Completes "the call from A to B ...". */
  describe(parameter?: string): string;
  /** The same for a delivery, where that differs. */
  onDelivery?: string;
}

/** Apps retry a deadlock, and so by default each write inside a transaction meets one. */
export const DEADLOCKS: Partial<Record<ProtocolName, string>> = {
  postgres: '40P01',
  mysql: '1213',
};

export function describeCode(code = 'an error'): string {
  if (Object.values(DEADLOCKS).includes(code)) return `a deadlock (${code})`;
  return code === GRAPHQL_ERRORS ? 'GraphQL errors in a 200' : code;
}
