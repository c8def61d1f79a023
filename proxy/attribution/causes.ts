import { CALL_LIMIT, type SidecarSettings } from '../../wire/arming';
import type { Attribution, SightingReason } from '../../wire/call';
import { now } from '../recording/clock';
import type { CallHead } from '../recording/tap';
import { WorkCounter } from '../recording/work-counter';
import { Cause, frontRunners, likeliest, type ReportedRequest } from './cause';
import { Openings } from './openings';
import type { Parent } from './targets';

const SWEEP_EVERY = 256;

export interface Attributed {
  parent: Cause;
  attribution: Attribution;
  uncertain: boolean;
}

/** The requests that have entered a service in one execution, and so may cause its calls. */
export class Causes {
  /** Unmarked requests from anywhere, noise apart. */
  readonly unmarked = new WorkCounter();
  /** The deliveries among them. */
  readonly unmarkedLate = new WorkCounter();
  readonly openings = new Openings();
  private readonly recent = new Map<string, Cause>();
  private readonly traces = new Map<string, { marked: Cause[]; unmarked: boolean }>();
  private entered = 0;
  private latestDelivery?: string;

  constructor(private readonly settings: SidecarSettings) {}

  /** The cause that a marked inbound request is. */
  enter(parent: Parent, request: ReportedRequest, late = false): Cause {
    if (++this.entered % SWEEP_EVERY === 0) this.sweep();
    const cause = this.named(parent, request);
    cause.late = late;
    if (request.head.batched) cause.follows = this.latestDelivery;
    if (request.head.delivery) this.latestDelivery = cause.key;
    cause.enteredAt = now();
    const marked = this.traceFor(request.head)?.marked;
    if (marked && marked.length < CALL_LIMIT && marked.at(-1) !== cause) marked.push(cause);
    return cause;
  }

  /** Remembers that calls in this request's trace belong to no execution. */
  disown(head: CallHead): void {
    const trace = this.traceFor(head);
    if (trace) trace.unmarked = true;
  }

  byHeader(parent: Parent): Attributed {
    return { parent: this.named(parent), attribution: 'header', uncertain: false };
  }

  /** Null when the trace says nothing: it is unknown here, or both kinds of request share it. */
  byTrace(call: ReportedRequest): Attributed | 'unmarked' | null {
    const id = traceId(call.head);
    const trace = id === undefined ? undefined : this.traces.get(id);
    if (!trace) return null;
    if (trace.unmarked) return trace.marked.length === 0 ? 'unmarked' : null;
    const choice = likeliest(trace.marked, call);
    return choice && { ...choice, attribution: 'trace' };
  }

  byInference(call: ReportedRequest): Attributed | SightingReason {
    const choice = likeliest(this.candidates(), call);
    if (!choice) {
      return this.unmarked.activeWithin(this.settings.settleMs) ? 'unmarked' : 'background';
    }
    return this.unmarked.inFlight > 0 ? 'ambiguous' : { ...choice, attribution: 'inferred' };
  }

  /** Whether only a call's values could now tell which request caused it. */
  contested(): boolean {
    return this.recent.size > 1 && frontRunners(this.candidates()).length > 1;
  }

  /** The marked requests that could be causing a call now. */
  candidates(): Cause[] {
    this.sweep();
    return [...this.recent.values()];
  }

  /** Whether some caller, marked or not, is waiting for this service. */
  hasRequestInFlight(): boolean {
    if (this.unmarked.inFlight > this.unmarkedLate.inFlight) return true;
    return this.candidates().some(({ late, deliveries }) => !late && deliveries.inFlight > 0);
  }

  /** Whether a marked request could be making a call now: it is in flight, and waits for no earlier one. */
  isAnyAtWork(): boolean {
    const lately = now() - this.settings.settleMs;
    return this.candidates().some(
      ({ deliveries, children }) =>
        deliveries.inFlight > 0 && (children.inFlight === 0 || children.startedAt > lately),
    );
  }

  named({ key, target }: Parent, request: ReportedRequest | null = null): Cause {
    let cause = this.recent.get(key);
    if (!cause) this.recent.set(key, (cause = new Cause(key, target, request)));
    return cause;
  }

  /** Each call restarts its cause's settle window, up to the hold limit: traffic may never stop. */
  private sweep(): void {
    const { settleMs, holdLimitMs } = this.settings;
    const time = now();
    for (const cause of this.recent.values()) {
      const { deliveries, children, handshakes } = cause;
      const sinceReply = time - deliveries.endedAt;
      if (deliveries.inFlight > 0 || sinceReply < settleMs) continue;
      const isNext = this.recent.has(cause.follows ?? '');
      const busy = isNext || handshakes.inFlight > 0 || children.activeWithin(settleMs);
      if (busy && sinceReply < holdLimitMs + settleMs) continue;
      this.recent.delete(cause.key);
      cause.retire();
    }
  }

  private traceFor(head: CallHead): { marked: Cause[]; unmarked: boolean } | undefined {
    const id = traceId(head);
    if (id === undefined) return undefined;
    if (!this.traces.has(id) && this.traces.size < CALL_LIMIT) {
      this.traces.set(id, { marked: [], unmarked: false });
    }
    return this.traces.get(id);
  }
}

/** W3C Trace Context §3.2: version, trace id, parent id and flags. An id of zeroes is invalid. */
function traceId({ traceparent }: CallHead): string | undefined {
  return traceparent?.match(/^[\da-f]{2}-(?!0{32})([\da-f]{32})-/)?.[1];
}
