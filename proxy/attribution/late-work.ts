import { setTimeout as sleep } from 'node:timers/promises';
import type { Attribution, CallShape, SightingReason } from '../../wire/call';
import {
  type Clue,
  entryKeyOf,
  type LateWorkSettings,
  type QueueRecords,
} from '../../wire/late-work';
import { deliversSame } from '../../wire/protocols/jobs';
import { now } from '../recording/clock';
import type { CallHead } from '../recording/tap';
import type { WorkCounter } from '../recording/work-counter';
import type { CallRoute } from '../transport/route';
import { best, type Cause, frontRunners } from './cause';
import type { Attributed, Causes } from './causes';
import { type ChosenLead, Elimination, type Orphan, setsOffWork } from './elimination';
import { type KnownLead, Leads } from './leads';
import { type Begun, type Ended, ClueWriter } from './clue-writer';
import { jobThatKnows } from './rival-jobs';
import { TestPolling } from './test-polling';
import { Turns } from './turns';
import { distinctiveValues } from './values';

/** A read that has made no call for this long may only be waiting for work that it did not start. */
const LONG_POLL_AFTER_MS = 250;
const MOST_LATE_CALLS = 500;
const MOST_STAGGERED = 12;

/** The work of an unmarked request, which is followed only so that it is never taken for other. */
export interface Unmarked {
  unmarked: string | null;
}

export type Placement = Attributed | Unmarked | SightingReason;

/** Ties the work that no caller waits for to its cause, for one service in one execution. */
export class LateWork {
  readonly leads: Leads;
  readonly clueWriter: ClueWriter;
  private readonly elimination: Elimination;
  private readonly turns: Turns;
  private readonly polling: TestPolling;
  /** Each message once for each queue that has delivered it here. */
  private readonly delivered = new Set<string>();
  private readonly staggered: string[] = [];
  private readonly notedRecords = new Set<string>();
  private lateCalls = 0;
  /** The latest late work that a value has named, with the calls that it has made since. */
  private resumed?: { lead: KnownLead; calls: WorkCounter };

  constructor(
    private readonly settings: LateWorkSettings,
    private readonly causes: Causes,
    private readonly settleMs: number,
    send: (clue: Clue) => void,
  ) {
    this.leads = new Leads(send);
    this.clueWriter = new ClueWriter(this.leads);
    this.elimination = new Elimination(this.leads, settings);
    this.polling = new TestPolling(this.leads);
    this.turns = new Turns(causes, settleMs);
  }

  async admitDelivery({ ties, notification, batched }: CallHead): Promise<void> {
    if (this.leads.messagesWith(ties?.[0]).length === 0) await this.leads.catchUp();
    if (!notification && !batched) await this.turns.forLateWork();
  }

  noteQueueRecords(records: QueueRecords): void {
    const id = `${records.store} ${records.pattern}`;
    if (!this.notedRecords.has(id)) this.leads.tell({ type: 'records', records });
    this.notedRecords.add(id);
  }

  /** For a request from another service. Usually null. */
  admitOnward(key: string | undefined, route: CallRoute, head: CallHead): Promise<void> | null {
    if (!key) return null;
    return this.comesBack(key, route, head)
      ? this.turns.forLateWork(key)
      : this.turns.forOnward(key);
  }

  /** For a request of the test's, once it has been `admitted`. Usually null. */
  admitEntry(head: CallHead, admitted: Promise<void> | null): Promise<void> | null {
    const ownWait = (): Promise<void> | null => this.stagger(head) ?? this.turns.forEntry();
    return admitted ? admitted.then(() => ownWait() ?? undefined) : ownWait();
  }

  /** Whether a write comes back into a service that its own chain of calls has been through. */
  comesBack(key: string, { to }: CallRoute, { write }: CallHead): boolean {
    return write && this.leads.above(key).some((lead) => lead.to === to);
  }

  /** Whether the values in this call's body could decide its cause. */
  needsBody(shape: CallShape): boolean {
    return !this.isAwaited() || this.elimination.isAlwaysLate(shape);
  }

  followUnmarked(call: Begun, parentKey: string | null, key: string): Ended | undefined {
    return this.clueWriter.follow({
      ...call,
      self: { key },
      parentKey,
      marked: false,
      arrives: true,
    });
  }

  unmarkedIn(service: string): Unmarked {
    return { unmarked: this.recentLead(service, undefined)?.key ?? null };
  }

  /** A message's bytes or a job's id name its cause. Without that, it is like any other orphan. */
  placeDelivery(call: Begun, isNoise: boolean): Placement {
    const orphan = orphanOf(call);
    const message = this.messageOf(call, orphan);
    if (message) return this.place(orphan, message, 'message', false);
    if (isNoise || call.head.chore) return 'noise';
    return this.placeChosen(orphan, this.elimination.choose(orphan, call.shape.to));
  }

  /** `suggested` is what the requests now in the service suggest. */
  reconsider(call: Begun, suggested: Attributed | SightingReason): Placement {
    const { shape, head } = call;
    const inferred = this.amongJobs(call, suggested);
    const cause = typeof inferred === 'string' ? undefined : inferred.parent;
    const isOfJob = cause && this.leads.get(cause.key)?.kind === 'delivery';
    if (head.write && !isOfJob && this.polling.hides(shape)) {
      const orphan = orphanOf(call);
      const choice = this.elimination.choose(orphan, shape.from);
      if (choice && setsOffWork(choice.lead)) return this.placeChosen(orphan, choice);
    }
    if (this.isAwaited() && !this.elimination.isAlwaysLate(shape)) {
      if (head.write) this.doubt(call, cause);
      return inferred;
    }
    const isUntold = this.clueWriter.isFull || (cause && !this.leads.get(cause.key));
    if (isUntold && inferred !== 'background') return inferred;
    const orphan = orphanOf(call);
    const choice = this.elimination.choose(orphan, shape.from);
    if (inferred === 'background')
      return choice ? this.placeAlone(orphan, choice) : this.placeChosen(orphan, null);
    if (!choice) return inferred;
    const recent = this.recentLead(shape.from, cause);
    const isLikely = recent && (setsOffWork(recent) || !head.write);
    const lead = choice.basis === 'guess' && isLikely ? recent : choice.lead;
    if (lead !== recent) return this.placeChosen(orphan, choice);
    const placed = this.place(orphan, lead, 'inferred', choice.uncertain);
    return cause && choice.basis === 'guess' ? inferred : placed;
  }

  private amongJobs(call: Begun, inferred: Attributed | SightingReason): typeof inferred {
    if (typeof inferred === 'string' || !inferred.uncertain) return inferred;
    const rivals = frontRunners(this.causes.candidates());
    const opening = this.causes.openings.of(call.connection);
    const parent = jobThatKnows(rivals, { values: orphanOf(call).values, opening }, this.leads);
    return parent ? { ...inferred, parent } : inferred;
  }

  private messageOf({ head, shape }: Begun, { values }: Orphan): KnownLead | undefined {
    const receipt = ({ key }: KnownLead): string => `${key} ${shape.operation} ${head.ties}`;
    // The rows of a table all have one tie.
    const tied = best(this.leads.messagesWith(head.ties?.[0]), ({ operation }) =>
      Number(deliversSame(shape.operation, operation)),
    );
    const closest = best(tied, (lead) => values.filter((value) => lead.values.has(value)).length);
    const message = closest.find((lead) => !this.delivered.has(receipt(lead))) ?? closest.at(-1);
    if (message) this.delivered.add(receipt(message));
    return message;
  }

  /**
   * For a call while its service has no other work. A job that goes on after a pause, as before a retry,
   * may be named by its first call alone. What follows at once is its next step.
   */
  private placeAlone(orphan: Orphan, choice: ChosenLead): Placement {
    const { resumed } = this;
    const sinceLastStepMs = now() - (resumed?.calls.endedAt ?? -Infinity);
    const isNextStep = choice.basis === 'guess' && sinceLastStepMs < this.settleMs;
    const lead = resumed && isNextStep ? resumed.lead : choice.lead;
    const placed = this.placeChosen(orphan, { ...choice, lead });
    if (
      (isNextStep || choice.basis === 'value') &&
      typeof placed === 'object' &&
      'parent' in placed
    )
      this.resumed = { lead, calls: placed.parent.children };
    return placed;
  }

  private placeChosen(orphan: Orphan, choice: ChosenLead | null): Placement {
    if (!choice) {
      this.note(orphan, null, 'elimination', false);
      return 'background';
    }
    const attribution = choice.basis === 'value' ? 'value' : 'elimination';
    return this.place(orphan, choice.lead, attribution, choice.uncertain);
  }

  private place(
    orphan: Orphan,
    lead: KnownLead,
    attribution: Attribution,
    uncertain: boolean,
  ): Placement {
    this.note(orphan, lead.key, attribution, uncertain);
    if (!lead.marked) return { unmarked: lead.key };
    return { parent: this.causes.named(lead), attribution, uncertain: false };
  }

  /** Tells of a write that a silent read seems to make, if an earlier request could be its cause. */
  private doubt(call: Begun, cause: Cause | undefined): void {
    const lead = this.recentLead(call.shape.from, cause);
    if (!lead || (lead.marked && setsOffWork(lead))) return;
    const lastCall = cause?.children.inFlight ? now() : (cause?.children.endedAt ?? -Infinity);
    if (now() - Math.max(lead.startedAt, lastCall) < LONG_POLL_AFTER_MS) return;
    const hasRival = this.leads.all.some(
      (other) => other.marked && other.write && entryKeyOf(other.key) !== entryKeyOf(lead.key),
    );
    if (hasRival) this.note(orphanOf(call), lead.key, 'inferred', true);
  }

  private isAwaited(): boolean {
    const { causes } = this;
    return causes.unmarked.inFlight > 0 || causes.candidates().some((it) => it.deliveries.inFlight);
  }

  private stagger({ operation, write }: CallHead): Promise<void> | null {
    const { staggerMs } = this.settings;
    if (!staggerMs || this.leads.all.length === 0) return null;
    // A test that polls would never be done if each poll were put off.
    const isPoll = !write && this.staggered.includes(operation);
    if (isPoll || this.staggered.length >= MOST_STAGGERED) return null;
    this.staggered.push(operation);
    return sleep(staggerMs);
  }

  /** The lead that a cause is. With no cause, the latest unmarked one into the service. */
  private recentLead(service: string, cause: Cause | undefined): KnownLead | undefined {
    if (cause) return this.leads.get(cause.key);
    return this.leads.all.findLast(({ marked, to }) => !marked && to === service);
  }

  private note(
    { from, to, protocol, operation, values }: Orphan,
    cause: string | null,
    attribution: Attribution,
    uncertain: boolean,
  ): void {
    if (++this.lateCalls > MOST_LATE_CALLS) return;
    const shape = { from, to, protocol, operation };
    const call = { ...shape, startedAt: now(), cause, attribution, uncertain, values };
    this.leads.tell({ type: 'late', call });
  }
}

function orphanOf({ shape, head, capture }: Begun): Orphan {
  const values = distinctiveValues(head.ties?.join(), head.operation, head.query, capture);
  return { ...shape, write: head.write, values };
}
