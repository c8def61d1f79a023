import type { CallShape } from '../../wire/call';
import type { Clue, Lead } from '../../wire/late-work';
import { traitsOf } from '../../wire/protocols';
import { now } from '../recording/clock';
import type { CallHead, CallReport } from '../recording/tap';
import type { CallConnection } from '../recording/tracked-call';
import type { ReportedRequest } from './cause';
import type { Leads } from './leads';
import type { Parent } from './targets';
import { distinctiveValues } from './values';

/** Past this many calls in one execution, a sidecar tells only of messages and deliveries. */
const MOST_CALLS = 500;

export interface Begun extends ReportedRequest {
  shape: CallShape;
  connection: CallConnection;
}

/** A call that has been placed in the execution, or in the work of an unmarked request. */
interface Placed extends Begun {
  self: Parent;
  parentKey: string | null;
  marked: boolean;
  /** False when a fault keeps it from its receiver. */
  arrives: boolean;
}

export type Ended = (report: CallReport) => void;

/** Turns the calls of one service into clues. */
export class ClueWriter {
  /** Messages that their queue has only once the transaction on their connection commits. */
  private readonly uncommitted = new WeakMap<CallConnection, Clue[]>();
  private calls = 0;

  constructor(private readonly leads: Leads) {}

  /** The latest requests have no leads. */
  get isFull(): boolean {
    return this.calls > MOST_CALLS;
  }

  /** Tells of a call that begins, and returns what tells of its end. */
  follow(call: Placed): Ended | undefined {
    const { head, shape, self, marked } = call;
    if (head.endsTransaction) return this.followEndOfTransaction(call);
    const hasRoom = head.ties !== undefined || ++this.calls <= MOST_CALLS;
    if (!hasRoom) return undefined;
    const kind = call.arrives ? kindOf(head) : null;
    if (kind) {
      const ties = kind === 'message' ? head.ties : undefined;
      const lead = { ...shape, ...self, kind, marked, write: head.write, startedAt: now(), ties };
      const values = kind === 'request' ? [] : distinctiveValues(head.ties?.join(), call.capture);
      this.leads.tell({ type: 'lead', lead, values });
    }
    return (report) => {
      this.tellValues(call, kind !== null, report);
      if (kind === 'message' && report.reply?.class === 'success') this.tellQueued(call);
      if (kind !== 'delivery') return;
      const [tie = ''] = head.ties ?? [];
      this.leads.tell({ type: 'handled', tie, againInMs: report.againInMs });
    };
  }

  /** For a COMMIT or a ROLLBACK, whoever it belongs to. */
  followEndOfTransaction({ connection, head }: Begun): Ended | undefined {
    const queued = head.endsTransaction ? this.uncommitted.get(connection) : undefined;
    if (!queued) return undefined;
    this.uncommitted.delete(connection);
    return ({ reply }) => {
      if (head.write && reply?.class === 'success') queued.forEach((clue) => this.leads.tell(clue));
    };
  }

  private tellValues(call: Placed, isLead: boolean, { request, reply }: CallReport): void {
    const { head, capture, self, parentKey } = call;
    const values = distinctiveValues(head.operation, head.query, request ?? capture, reply);
    if (isLead) this.leads.tell({ type: 'learned', key: self.key, values, endedAt: now() });
    const parent = this.leads.get(parentKey ?? '');
    const fresh = values.filter((value) => !parent?.values.has(value));
    if (parent && fresh.length > 0) {
      this.leads.tell({ type: 'learned', key: parent.key, values: fresh });
    }
  }

  private tellQueued({ head, shape, self, connection }: Placed): void {
    const terms = head.queueing ?? { queue: shape.operation, handover: 'pushed' };
    const clue: Clue = { type: 'queued', key: self.key, terms };
    if (!head.awaitsCommit) return this.leads.tell(clue);
    this.uncommitted.set(connection, [...(this.uncommitted.get(connection) ?? []), clue]);
  }
}

function kindOf({ delivery, ties, protocol }: CallHead): Lead['kind'] | null {
  if (delivery) return 'delivery';
  if (ties) return 'message';
  return traitsOf(protocol).servesCustomers ? 'request' : null;
}
