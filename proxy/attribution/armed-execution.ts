import { randomBytes } from 'node:crypto';
import type { Arming } from '../../wire/arming';
import type { Notice, Status, Tally } from '../../wire/bus';
import type { Attribution, CallShape, Message, SightingReason } from '../../wire/call';
import { contentOf } from '../../wire/content';
import type { FaultKind } from '../../wire/faults';
import { formatMark, type Mark, parseMark } from '../../wire/mark';
import { now } from '../recording/clock';
import { EvidenceWriter } from '../recording/evidence';
import { ExactReplies } from '../recording/exact-reply';
import { Ledger } from '../recording/ledger';
import { LiveSet } from '../recording/live-set';
import { Pauses } from '../recording/pauses';
import type { CallHead, OpenCall } from '../recording/tap';
import {
  type CallScope,
  type CallTerms,
  type CallConnection,
  TrackedCall,
} from '../recording/tracked-call';
import { WorkCounter } from '../recording/work-counter';
import { leavesStack, type CallRoute } from '../transport/route';
import { Admission } from './admission';
import { childKey, type ReportedRequest } from './cause';
import { type Attributed, Causes } from './causes';
import { anyOf } from './patterns';
import { Polls } from './polls';
import { type Match, type Parent, Targets } from './targets';

/** A call that is about to begin. */
interface Arrival extends ReportedRequest {
  route: CallRoute;
  shape: CallShape;
  connection: CallConnection;
}

/** What an inbound request is to the execution. */
type Standing =
  | { kind: 'entry'; attribution: Attribution }
  | { kind: 'onward'; call: Parent }
  | { kind: 'unmarked' | 'noise' };

/** One execution as one sidecar sees it, from arming to disarming. */
export class ArmedExecution {
  readonly admission: Admission;
  readonly pauses: Pauses | null;
  private readonly scope: CallScope;
  private readonly causes: Causes;
  private readonly targets: Targets;
  private readonly polls = new Polls();
  private readonly marked = new WorkCounter();
  private readonly markedEntries = new WorkCounter();
  private readonly unmarkedEntries = new WorkCounter();
  private readonly isExcluded: (shape: CallShape) => boolean;
  private readonly isNoise: (shape: CallShape) => boolean;
  /** Where the latest call on each connection belonged, if to this execution. */
  private readonly latestOn = new WeakMap<CallConnection, Attributed>();
  private readonly keyPrefix = randomBytes(4).toString('base64url');
  private keys = 0;
  private latestEntryWrote = false;

  constructor(
    readonly arming: Arming,
    sidecar: string,
    notify: (notice: Notice) => void,
  ) {
    const { execution } = arming;
    const [noise, included] = [anyOf(arming.noise), anyOf(arming.include)];
    this.isNoise = (shape) => noise(shape) && !included(shape);
    this.isExcluded = anyOf(arming.exclude);
    this.causes = new Causes(arming);
    this.targets = new Targets(arming.targets);
    this.admission = new Admission((ticket, marked) =>
      notify({ type: 'waiting', execution, ticket, marked }),
    );
    this.pauses = arming.pausesTest
      ? new Pauses((pause) => notify({ type: 'paused', execution, ...pause }))
      : null;
    this.scope = {
      pauses: this.pauses,
      open: new LiveSet(),
      fired: new Set(),
      ledger: new Ledger(
        (calls) => notify({ type: 'calls', sidecar, execution, calls }),
        () => notify({ type: 'overflow', execution, sidecar }),
      ),
      evidence: new EvidenceWriter(arming.redact),
      exactReplies: arming.exactReplies ? new ExactReplies() : null,
      holdLimitMs: arming.holdLimitMs,
    };
  }

  admit(route: CallRoute, head: CallHead): Promise<void> | null {
    if (route.direction !== 'inbound' || !route.stranger) return null;
    const { kind } = this.standingOf(route, head, this.shapeOf(route, head));
    if (kind === 'unmarked') return this.admission.wait(false);
    if (kind !== 'entry') return null;
    if (this.arming.assumeMarked) {
      // Or a mail sent after a write's reply would belong now to it, now to the test's next request.
      const followsWrite = this.latestEntryWrote && this.markedEntries.inFlight === 0;
      return followsWrite ? this.admission.wait(false) : null;
    }
    return this.marked.activeWithin(this.arming.settleMs) ? null : this.admission.wait(true);
  }

  /** Follows admission. While another request is under way, no look could come between them. */
  pause(route: CallRoute): Promise<void> | null {
    const isFromTest = route.direction === 'inbound' && route.stranger;
    const isAlone = this.markedEntries.inFlight + this.unmarkedEntries.inFlight === 0;
    return isFromTest && isAlone ? (this.pauses?.beforeRequest() ?? null) : null;
  }

  needsBody(route: CallRoute, head: CallHead): boolean {
    const outbound = route.direction === 'outbound';
    if (outbound && head.mark === undefined && !head.streaming && this.causes.contested()) {
      return true;
    }
    if (this.arming.tellsPolls && !outbound && route.stranger && !head.write && !head.streaming) {
      return true;
    }
    const recordedHere = outbound || route.stranger;
    return recordedHere && this.targets.needBody(this.shapeOf(route, head));
  }

  begin(
    route: CallRoute,
    { head, capture }: ReportedRequest,
    connection: CallConnection,
  ): OpenCall | null {
    const call = { route, head, capture, connection, shape: this.shapeOf(route, head) };
    return route.direction === 'inbound' ? this.beginInbound(call) : this.beginOutbound(call);
  }

  /**
   * The service has opened a connection, whose handshake may outlast the settle window. Keeps the
   * window open until the returned function is called. Null when no marked work is under way.
   */
  awaitFirstCall(): (() => void) | null {
    const handshakes = this.causes.candidates().map((cause) => cause.handshakes);
    if (handshakes.length === 0) return null;
    const works = [this.marked, ...handshakes];
    works.forEach((work) => work.start());
    return () => works.forEach((work) => work.cancel());
  }

  /** Ends the calls of a connection whose relay can no longer report them. */
  drop(connection: CallConnection): void {
    for (const call of this.scope.open.list()) {
      if (call.connection === connection) call.finish({ reply: null, ending: 'reset' });
    }
  }

  shortenHolds(holdLimitMs: number): void {
    this.scope.holdLimitMs = holdLimitMs;
    for (const call of this.scope.open.list()) call.applyHoldLimit();
  }

  /** Sends the records finished so far, so that they precede the status. */
  progress(): Pick<Status, 'marked' | 'unmarked' | 'holding' | 'fired'> {
    this.scope.ledger.flush();
    return {
      marked: this.marked.activity(),
      unmarked: this.unmarkedEntries.activity(),
      holding: this.scope.open.list().filter((call) => call.holding).length,
      fired: [...this.scope.fired],
    };
  }

  end(): Omit<Tally, 'blindSpots'> {
    for (const call of this.scope.open.list()) call.overtake();
    this.admission.admitAll();
    this.pauses?.resumeAll();
    const { ledger, evidence } = this.scope;
    return { execution: this.arming.execution, ...ledger.close(), secrets: [...evidence.secrets] };
  }

  private standingOf(route: CallRoute, head: CallHead, shape: CallShape): Standing {
    if (this.isExcluded(shape)) return { kind: 'noise' };
    const mark = this.currentMark(head);
    if (mark?.key !== undefined) {
      return { kind: 'onward', call: { key: mark.key, target: mark.target } };
    }
    if (mark) return { kind: 'entry', attribution: 'header' };
    if (this.isNoise(shape)) return { kind: 'noise' };
    const assumed = route.stranger && this.arming.assumeMarked;
    return assumed ? { kind: 'entry', attribution: 'assumed' } : { kind: 'unmarked' };
  }

  private beginInbound(call: Arrival): OpenCall | null {
    const { route, head, shape, connection } = call;
    const standing = this.standingOf(route, head, shape);
    if (standing.kind === 'onward') {
      const { deliveries } = this.causes.enter(standing.call, call);
      return new TrackedCall(this.scope, { connection, work: [this.marked, deliveries] });
    }
    if (standing.kind === 'entry') {
      const { terms, self } = this.own(call, null, standing.attribution);
      terms.work.push(this.markedEntries, this.causes.enter(self, call).deliveries);
      this.latestEntryWrote = head.write;
      return new TrackedCall(this.scope, terms);
    }
    this.causes.disown(head);
    this.scope.ledger.sight(shape, standing.kind, false);
    if (standing.kind === 'noise') return null;
    const work = [this.causes.unmarked, ...(route.stranger ? [this.unmarkedEntries] : [])];
    return new TrackedCall(this.scope, { connection, work });
  }

  private beginOutbound(call: Arrival): OpenCall | null {
    const { route, head, shape, connection } = call;
    const outside = leavesStack(route);
    const found = this.attribute(call);
    if (typeof found === 'string' || head.endsTransaction) this.latestOn.delete(connection);
    else this.latestOn.set(connection, found);
    if (typeof found === 'string') {
      this.scope.ledger.sight(shape, found, outside);
      if (!outside || head.mark === undefined) return null;
      return new TrackedCall(this.scope, { connection, work: [], mark: null });
    }
    const { terms } = this.own(call, found.parent, found.attribution);
    terms.work.push(found.parent.children);
    if (outside) terms.mark = null;
    if (terms.record && outside) terms.record.opening.outside = true;
    if (terms.record && found.uncertain) terms.record.opening.parentUncertain = true;
    return new TrackedCall(this.scope, terms);
  }

  /** Best evidence first. */
  private attribute(call: Arrival): Attributed | SightingReason {
    if (this.isExcluded(call.shape)) return 'noise';
    if (call.head.mark !== undefined) {
      const { key, target } = this.currentMark(call.head) ?? {};
      return key === undefined ? 'unmarked' : this.causes.byHeader({ key, target });
    }
    return (
      // Every COMMIT looks the same, so one in a health check would make them all noise.
      (call.head.endsTransaction ? this.latestOn.get(call.connection) : undefined) ??
      this.causes.byTrace(call) ??
      (this.isNoise(call.shape) ? 'noise' : this.causes.byInference(call))
    );
  }

  /** The terms of a call that this sidecar records and may fault. */
  private own(
    { head, capture, shape, connection }: Arrival,
    parent: Parent | null,
    attribution: Attribution,
  ): { terms: CallTerms; self: Parent } {
    const { evidence, ledger } = this.scope;
    const key = childKey(parent, this.keyPrefix + (++this.keys).toString(36));
    const query = head.query === undefined ? undefined : evidence.text(head.query);
    const request = (): Message => evidence.message(capture);
    const poll = parent === null && this.arming.tellsPolls && this.polls.isPoll(head, request);
    const { target, planned }: Match = poll
      ? {}
      : this.targets.match(shape, parent, () => contentOf({ ...shape, query, request: request() }));
    const opening = {
      key,
      parentKey: parent?.key ?? null,
      from: shape.from,
      to: shape.to,
      protocol: shape.protocol,
      operation: shape.operation,
      query,
      attribution,
      write: head.write,
      enqueues: head.enqueues,
      delivery: head.delivery,
      ties: head.ties,
      streamed: head.streaming || undefined,
      startedAt: now(),
      target,
      poll: poll || undefined,
    };
    const terms = {
      connection,
      work: [this.marked],
      mark: formatMark({ execution: this.arming.execution, key, target }),
      record: ledger.reserve() ? { opening, request: capture, exactQuery: head.query } : undefined,
      planned: planned && canLand(planned.fault, head, parent === null) ? planned : undefined,
    };
    return { terms, self: { key, target } };
  }

  private shapeOf({ from, to }: CallRoute, head: CallHead): CallShape {
    const operation = this.scope.evidence.text(head.operation);
    // A delivery comes back over the connection that its consumer opened.
    if (head.delivery) return { from: to, to: from, protocol: head.protocol, operation };
    return { from, to, protocol: head.protocol, operation };
  }

  /** A mark left over from another execution is no mark. */
  private currentMark(head: CallHead): Mark | null {
    const mark = head.mark === undefined ? null : parseMark(head.mark);
    return mark?.execution === this.arming.execution ? mark : null;
  }
}

function canLand(fault: FaultKind, head: CallHead, entry: boolean): boolean {
  const { protocol, operation, streaming: streamed } = head;
  const applies = fault.appliesToCall({ protocol, operation, streamed });
  return applies && entry === (fault.definition.customer ?? false);
}
