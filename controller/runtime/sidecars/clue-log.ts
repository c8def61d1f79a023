import type { Clue, LateCall, Lead, QueueRecords, QueueTerms } from '../../../wire/late-work';
import type { HeardCall, Trail, TrailLead, WaitingMessage } from '../../model/late-work';

/** The messages that share one tie. Clues from two sidecars come in any order, so both are counted. */
interface Tied {
  queued: WaitingMessage[];
  handled: number;
  wasDelivered?: boolean;
  /** Set once one of them has been delivered and put back. */
  dueAgainAt?: number;
}

/** Makes a delayed job due, and resolves to whether it did. */
export type Hasten = (job: WaitingMessage) => Promise<boolean>;

/** Gathers the clues of one execution as they arrive. */
export class ClueLog {
  /** When the latest clue came. Unmarked work shows its progress in no other way. */
  heardAt = -Infinity;
  /** When a late call came that was not just one more of its kind, as a poller's would be. */
  noveltyAt = -Infinity;
  private readonly leads = new Map<string, TrailLead>();
  private readonly lateCalls: HeardCall[] = [];
  private readonly repeats = new Map<string, number>();
  private readonly values = new Set<number>();
  private readonly ties = new Map<string, Tied>();
  private readonly queueRecords: QueueRecords[] = [];
  private readonly offered = new Set<Lead>();
  private readonly hastened: Lead[] = [];

  add(clue: Clue): void {
    if (clue.type === 'echo') return;
    if (clue.type === 'records') return void this.queueRecords.push(clue.records);
    this.heardAt = performance.now();
    if (clue.type === 'late') return this.addLateCall(clue.call);
    if (clue.type === 'queued') return this.addQueued(clue.key, clue.terms);
    if (clue.type === 'handled') return this.addHandled(clue.tie, clue.againInMs);
    for (const value of clue.values) this.values.add(value);
    if (clue.type === 'lead') return void this.leads.set(clue.lead.key, clue.lead);
    const lead = this.leads.get(clue.key);
    if (lead) lead.endedAt ??= clue.endedAt;
  }

  /** A killed service is back. The time for which it was down was no waiting for its work. */
  noteRestart(): void {
    this.heardAt = performance.now();
    for (const tied of this.ties.values()) {
      tied.dueAgainAt = Math.max(tied.dueAgainAt ?? 0, this.heardAt);
    }
  }

  /** Once for each. A job that schedules its own next run would never end, so that run is left. */
  async hastenDelayed(hasten: Hasten): Promise<void> {
    for (const message of this.backlog) {
      const { lead, terms } = message;
      if (!lead.marked || !terms.hastening || this.offered.has(lead)) continue;
      this.offered.add(lead);
      const isNextRun = this.hastened.some(
        ({ key, operation }) => lead.key.startsWith(`${key}/`) && lead.operation === operation,
      );
      if (isNextRun || !(await hasten(message))) continue;
      this.hastened.push(lead);
      this.heardAt = performance.now();
      const alike = (lead.ties ?? []).flatMap((tie) => this.tied(tie).queued);
      for (const each of alike) if (each.lead === lead) each.dueAt = this.heardAt;
    }
  }

  get lateCount(): number {
    return this.lateCalls.length;
  }

  get trail(): Trail {
    const { lateCalls, values, queueRecords } = this;
    return {
      leads: [...this.leads.values()],
      lateCalls,
      values,
      queueRecords,
      backlog: this.backlog,
    };
  }

  get backlog(): WaitingMessage[] {
    return [...this.ties.values()].flatMap(({ queued, handled, wasDelivered, dueAgainAt }) =>
      queued.slice(handled).map((message) => ({
        ...message,
        dueAt: Math.max(message.dueAt, dueAgainAt ?? 0),
        wasDelivered,
      })),
    );
  }

  private addLateCall(call: LateCall): void {
    const values = call.values.filter((it) => !this.values.has(it));
    this.lateCalls.push({ ...call, values, heardAt: this.heardAt });
    for (const value of call.values) this.values.add(value);
    for (const tie of this.leads.get(call.cause ?? '')?.ties ?? [])
      this.tied(tie).wasDelivered = true;
    const route = `${call.from} ${call.to}`;
    const repeats = call.attribution === 'elimination' ? (this.repeats.get(route) ?? 0) + 1 : 0;
    this.repeats.set(route, repeats);
    if (repeats <= 3) this.noveltyAt = this.heardAt;
  }

  private addQueued(key: string, terms: QueueTerms): void {
    const lead = this.leads.get(key);
    if (!lead) return;
    lead.queued = terms;
    if (terms.handover === 'fleeting' || terms.handover === 'perhaps-polled') return;
    const dueAt = performance.now() + (terms.dueInMs ?? 0);
    for (const { queued } of (lead.ties ?? []).map((tie) => this.tied(tie))) {
      if (!terms.once || queued.length === 0) queued.push({ lead, terms, dueAt });
    }
  }

  private addHandled(tie: string, againInMs: number | undefined): void {
    const tied = this.tied(tie);
    if (againInMs === undefined) tied.handled++;
    else tied.dueAgainAt = performance.now() + againInMs;
  }

  private tied(tie: string): Tied {
    const tied = this.ties.get(tie) ?? { queued: [], handled: 0 };
    this.ties.set(tie, tied);
    return tied;
  }
}
