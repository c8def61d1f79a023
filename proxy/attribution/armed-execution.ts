import type { Arming } from '../../wire/arming';
import type { Notice, Status, Tally } from '../../wire/bus';
import type { CallShape, SightingReason } from '../../wire/call';
import type { Clue } from '../../wire/late-work';
import type { OrderSignal } from '../../wire/order';
import { EvidenceWriter } from '../recording/evidence';
import { ExactReplies } from '../recording/exact-reply';
import { Ledger } from '../recording/ledger';
import { LiveSet } from '../recording/live-set';
import { Pauses } from '../recording/pauses';
import type { CallHead, OpenCall } from '../recording/tap';
import { type CallConnection, type CallScope, TrackedCall } from '../recording/tracked-call';
import { Transcriber } from '../recording/transcriber';
import { WorkCounter } from '../recording/work-counter';
import { leavesStack, type CallRoute } from '../transport/route';
import { Admission } from './admission';
import { type Arrival, Attributor, type Standing } from './attributor';
import type { ReportedRequest } from './cause';
import { Causes } from './causes';
import { ClueOutbox } from './clue-outbox';
import { LateWork, type Unmarked } from './late-work';
import { OrderedCalls } from './ordered-calls';
import { Ordering } from './ordering';
import { OwnCalls } from './own-calls';
import { anyOf } from './patterns';

/** One execution as one sidecar sees it, from arming to disarming. */
export class ArmedExecution {
  readonly admission: Admission;
  readonly pauses: Pauses | null;
  readonly late: LateWork;
  readonly ordering: Ordering;
  private readonly scope: CallScope;
  private readonly causes: Causes;
  private readonly clues: ClueOutbox;
  private readonly attributor: Attributor;
  private readonly ownCalls: OwnCalls;
  private readonly ordered: OrderedCalls;
  private readonly marked = new WorkCounter();
  private readonly markedEntries = new WorkCounter();
  private readonly unmarkedEntries = new WorkCounter();
  private readonly unmarked = new WorkCounter();
  private readonly isWrite: (shape: CallShape) => boolean;
  private readonly isRead: (shape: CallShape) => boolean;
  private readonly transcriber: Transcriber | null;
  private latestEntryWrote = false;

  constructor(
    readonly arming: Arming,
    sidecar: string,
    notify: (notice: Notice) => void,
    tell: (clues: Clue[]) => void,
    signal: (signal: OrderSignal) => void,
  ) {
    const { execution } = arming;
    this.isWrite = anyOf(arming.writes ?? []);
    this.isRead = anyOf(arming.reads ?? []);
    this.causes = new Causes(arming);
    const { lateWork, settleMs } = arming;
    this.clues = new ClueOutbox(tell);
    this.late = new LateWork(lateWork, this.causes, settleMs, (clue) => this.clues.add(clue));
    this.admission = new Admission((ticket, marked) =>
      notify({ type: 'waiting', execution, ticket, marked }),
    );
    this.pauses = arming.pausesTest
      ? new Pauses((pause) => notify({ type: 'paused', execution, ...pause }))
      : null;
    this.transcriber = arming.transcribes
      ? new Transcriber((exchange) => notify({ type: 'exchange', execution, exchange }))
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
      exactReplies: new ExactReplies(),
      holdLimitMs: arming.holdLimitMs,
    };
    this.attributor = new Attributor(arming, this.causes, this.late);
    this.ownCalls = new OwnCalls(arming, this.scope, this.marked, this.late.clueWriter);
    this.ordering = new Ordering(this.scope.open, this.late.leads, signal);
    const { scope, causes, ownCalls, ordering } = this;
    this.ordered = new OrderedCalls(arming, scope, causes, ownCalls, ordering, notify);
  }

  hear(signal: OrderSignal): void {
    this.ordering.hear(signal);
    // The stack will not settle now, and a request that waits for that may be what sets off the passing work.
    if (signal === 'giving-way') this.admission.admitAll();
  }

  admit(route: CallRoute, head: CallHead): Promise<void> | null {
    const { late } = this;
    if (this.arming.lateWork.interlude) return null;
    if (head.delivery) return late.admitDelivery(head);
    if (route.direction !== 'inbound') return null;
    if (!route.stranger)
      return late.admitOnward(this.attributor.currentMark(head)?.key, route, head);
    const { kind } = this.attributor.standingOf(route, head, this.shapeOf(route, head));
    if (this.ordering.isGivingWay && kind !== 'noise') {
      // A read would see the state half way, which is no fault of the app's.
      if (head.write) return null;
      return this.ordering.whileGivingWay().then(() => this.admit(route, head) ?? undefined);
    }
    const admitted = this.admitEntry(kind);
    return kind !== 'noise' ? late.admitEntry(head, admitted) : admitted;
  }

  private admitEntry(kind: Standing['kind']): Promise<void> | null {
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
    if (outbound && head.mark === undefined && !head.streaming) {
      if (this.causes.contested()) return true;
      if (!head.openEnded && this.late.needsBody(this.shapeOf(route, head))) return true;
    }
    if (!outbound && route.stranger && !head.write && !head.streaming) {
      return true;
    }
    const recordedHere = outbound || route.stranger;
    return recordedHere && this.ownCalls.targets.needBody(this.shapeOf(route, head));
  }

  begin(
    route: CallRoute,
    { head, capture }: ReportedRequest,
    connection: CallConnection,
  ): OpenCall | null {
    const call = { route, head, capture, connection, shape: this.shapeOf(route, head) };
    head.write = this.isWrite(call.shape) || (head.write && !this.isRead(call.shape));
    return route.direction === 'inbound' ? this.beginInbound(call) : this.beginOutbound(call);
  }

  /**
   * The service has opened a connection, whose handshake may outlast the settle window. Keeps the
   * window open until the returned function is called. Null when no marked work is under way.
   */
  awaitFirstCall(connection: CallConnection): (() => void) | null {
    const handshakes = this.causes.candidates().map((cause) => cause.handshakes);
    if (handshakes.length === 0) return null;
    const works = [this.marked, ...handshakes];
    works.forEach((work) => work.start());
    const removeOpening = this.causes.openings.add(connection);
    return () => {
      works.forEach((work) => work.cancel());
      removeOpening();
    };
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

  /** Sends the records and clues so far, so that they precede the status. */
  progress(): Pick<Status, 'marked' | 'unmarked' | 'holding' | 'fired'> {
    this.scope.ledger.flush();
    this.clues.flush();
    return {
      marked: this.marked.activity(),
      unmarked: this.unmarked.activity(),
      holding: this.scope.open.list().filter((call) => call.holding).length,
      fired: [...this.scope.fired],
    };
  }

  end(): Omit<Tally, 'blindSpots'> {
    this.ordering.end();
    for (const call of this.scope.open.list()) call.overtake();
    this.clues.flush();
    this.admission.admitAll();
    this.pauses?.resumeAll();
    const { ledger, evidence } = this.scope;
    return { execution: this.arming.execution, ...ledger.close(), secrets: [...evidence.secrets] };
  }

  private beginInbound(call: Arrival): OpenCall | null {
    const { route, head, shape, connection } = call;
    const standing = this.attributor.standingOf(route, head, shape);
    if (standing.kind === 'onward') {
      const isCallback = this.late.comesBack(standing.call.key, route, head);
      const { deliveries } = this.causes.enter(standing.call, call, isCallback);
      return new TrackedCall(this.scope, { connection, work: [this.marked, deliveries] });
    }
    if (standing.kind === 'entry') {
      const { terms, self } = this.ownCalls.begin(call, null, standing.attribution);
      const { deliveries } = this.causes.enter(self, call);
      terms.work.push(this.markedEntries);
      if (terms.planned?.fault.interference.together) {
        terms.handling = deliveries;
        terms.second = (send) => this.ordered.beginSecond(call, self, standing.attribution, send);
      } else terms.work.push(deliveries);
      this.latestEntryWrote = head.write;
      if (this.transcriber && route.stranger)
        terms.ended = this.transcriber.follow(call, terms.ended);
      return new TrackedCall(this.scope, terms);
    }
    this.causes.disown(head);
    this.scope.ledger.sight(shape, standing.kind, false);
    if (standing.kind === 'noise') return null;
    if (!route.stranger) {
      return new TrackedCall(this.scope, { connection, work: [this.causes.unmarked] });
    }
    const work = [this.causes.unmarked, this.unmarkedEntries, this.unmarked];
    const followed = this.late.followUnmarked(call, null, this.ownCalls.newKey(null));
    const ended = this.transcriber?.follow(call, followed) ?? followed;
    return new TrackedCall(this.scope, { connection, work, ended, isUnmarkedEntry: true });
  }

  private beginOutbound(call: Arrival): OpenCall | null {
    const { route, head } = call;
    const outside = leavesStack(route);
    const found = this.attributor.place(call);
    if (typeof found === 'string' || 'unmarked' in found) return this.beginUnowned(call, found);
    const { terms, self } = this.ownCalls.begin(call, found.parent, found.attribution);
    if (head.delivery) terms.handling = this.causes.enter(self, call, true).deliveries;
    else terms.work.push(found.parent.children);
    if (outside) terms.mark = null;
    else if (this.arming.keepsMarks && head.mark !== undefined) terms.mark = undefined;
    if (terms.record && outside) terms.record.opening.outside = true;
    if (terms.record && found.uncertain) terms.record.opening.parentUncertain = true;
    terms.waiting = this.ordered.waitingOf(self, found.parent, terms.planned?.fault.interference);
    return new TrackedCall(this.scope, terms);
  }

  /** An outbound call that is neither recorded nor faulted. */
  private beginUnowned(call: Arrival, found: Unmarked | SightingReason): OpenCall | null {
    const { route, head, shape, connection } = call;
    const { late, causes } = this;
    const outside = leavesStack(route);
    const reason = typeof found === 'string' ? found : 'unmarked';
    const isAmid = reason === 'noise' ? this.attributor.mayBeOwn(call) : undefined;
    this.scope.ledger.sight(shape, reason, outside, isAmid);
    const mark = outside && head.mark !== undefined ? null : undefined;
    if (reason === 'unmarked') {
      const { unmarked: parent } = typeof found === 'string' ? late.unmarkedIn(route.from) : found;
      const work = [
        this.unmarked,
        ...(head.delivery ? [causes.unmarked, causes.unmarkedLate] : []),
      ];
      const ended = late.followUnmarked(call, parent, this.ownCalls.newKey(parent));
      return new TrackedCall(this.scope, { connection, work, mark, ended });
    }
    const ended = late.clueWriter.followEndOfTransaction(call);
    if (mark === undefined && !ended) return null;
    return new TrackedCall(this.scope, { connection, work: [], mark, ended });
  }

  private shapeOf({ from, to }: CallRoute, head: CallHead): CallShape {
    const operation = this.scope.evidence.operation(head.operation);
    // A delivery comes back over the connection that its consumer opened.
    if (head.delivery) return { from: to, to: from, protocol: head.protocol, operation };
    return { from, to, protocol: head.protocol, operation };
  }
}
