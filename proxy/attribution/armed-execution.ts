import { randomBytes } from 'node:crypto';
import type { Arming } from '../../wire/arming';
import type { Notice, Status, Tally } from '../../wire/bus';
import type { Attribution, CallShape, Message, SightingReason } from '../../wire/call';
import { contentOf } from '../../wire/content';
import type { FaultKind } from '../../wire/faults';
import type { Clue } from '../../wire/late-work';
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
import { LateWork, type Placement, type Unmarked } from './late-work';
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
  readonly late: LateWork | null;
  private readonly scope: CallScope;
  private readonly causes: Causes;
  private readonly targets: Targets;
  private readonly polls = new Polls();
  private readonly marked = new WorkCounter();
  private readonly markedEntries = new WorkCounter();
  private readonly unmarkedEntries = new WorkCounter();
  private readonly unmarked = new WorkCounter();
  private readonly isExcluded: (shape: CallShape) => boolean;
  private readonly isWrite: (shape: CallShape) => boolean;
  private readonly isRead: (shape: CallShape) => boolean;
  private readonly isNoise: (shape: CallShape) => boolean;
  /** Where the latest call on each connection belonged, if to this execution. */
  private readonly latestOn = new WeakMap<CallConnection, Attributed | Unmarked>();
  private readonly keyPrefix = randomBytes(4).toString('base64url');
  private keys = 0;
  private latestEntryWrote = false;

  constructor(
    readonly arming: Arming,
    sidecar: string,
    notify: (notice: Notice) => void,
    tell: (clue: Clue) => void,
  ) {
    const { execution } = arming;
    const [noise, included] = [anyOf(arming.noise), anyOf(arming.include)];
    this.isNoise = (shape) => noise(shape) && !included(shape);
    this.isExcluded = anyOf(arming.exclude);
    this.isWrite = anyOf(arming.writes ?? []);
    this.isRead = anyOf(arming.reads ?? []);
    this.causes = new Causes(arming);
    const { lateWork, settleMs } = arming;
    this.late = lateWork ? new LateWork(lateWork, this.causes, settleMs, tell) : null;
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
    const { late } = this;
    if (this.arming.lateWork?.interlude) return null;
    if (head.delivery) return late && late.admitDelivery(head);
    if (route.direction !== 'inbound') return null;
    if (!route.stranger) return late && late.admitOnward(this.currentMark(head)?.key, route, head);
    const { kind } = this.standingOf(route, head, this.shapeOf(route, head));
    const admitted = this.admitEntry(kind);
    return late && kind !== 'noise' ? late.admitEntry(head, admitted) : admitted;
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
      if (this.causes.contested() || this.late?.needsBody(this.shapeOf(route, head))) return true;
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
    head.write = this.isWrite(call.shape) || (head.write && !this.isRead(call.shape));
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
      unmarked: this.unmarked.activity(),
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
      const isCallback = this.late?.comesBack(standing.call.key, route, head);
      const { deliveries } = this.causes.enter(standing.call, call, isCallback);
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
    if (!route.stranger) {
      return new TrackedCall(this.scope, { connection, work: [this.causes.unmarked] });
    }
    const work = [this.causes.unmarked, this.unmarkedEntries, this.unmarked];
    const ended = this.late?.followUnmarked(call, null, this.newKey(null));
    return new TrackedCall(this.scope, { connection, work, ended });
  }

  private beginOutbound(call: Arrival): OpenCall | null {
    const { route, head, connection } = call;
    const outside = leavesStack(route);
    const found = this.attribute(call);
    if (typeof found === 'string' || head.endsTransaction) this.latestOn.delete(connection);
    else this.latestOn.set(connection, found);
    if (typeof found === 'string' || 'unmarked' in found) return this.beginUnowned(call, found);
    const { terms, self } = this.own(call, found.parent, found.attribution);
    const isCause = head.delivery && this.late;
    terms.work.push(
      isCause ? this.causes.enter(self, call, true).deliveries : found.parent.children,
    );
    if (outside) terms.mark = null;
    if (terms.record && outside) terms.record.opening.outside = true;
    if (terms.record && found.uncertain) terms.record.opening.parentUncertain = true;
    return new TrackedCall(this.scope, terms);
  }

  /** An outbound call that is neither recorded nor faulted. */
  private beginUnowned(call: Arrival, found: Unmarked | SightingReason): OpenCall | null {
    const { route, head, shape, connection } = call;
    const { late, causes } = this;
    const outside = leavesStack(route);
    const reason = typeof found === 'string' ? found : 'unmarked';
    this.scope.ledger.sight(shape, reason, outside);
    const mark = outside && head.mark !== undefined ? null : undefined;
    if (late && reason === 'unmarked') {
      const { unmarked: parent } = typeof found === 'string' ? late.unmarkedIn(route.from) : found;
      const work = [
        this.unmarked,
        ...(head.delivery ? [causes.unmarked, causes.unmarkedLate] : []),
      ];
      const ended = late.followUnmarked(call, parent, this.newKey(parent));
      return new TrackedCall(this.scope, { connection, work, mark, ended });
    }
    const ended = late?.clueWriter.followEndOfTransaction(call);
    if (mark === undefined && !ended) return null;
    return new TrackedCall(this.scope, { connection, work: [], mark, ended });
  }

  /** Best evidence first. */
  private attribute(call: Arrival): Placement {
    const { late, causes } = this;
    if (this.isExcluded(call.shape)) return 'noise';
    if (late && call.head.delivery) return late.placeDelivery(call, this.isNoise(call.shape));
    if (call.head.chore && !causes.hasRequestInFlight()) return 'noise';
    if (call.head.mark !== undefined) {
      const mark = this.currentMark(call.head);
      if (!mark) return 'unmarked';
      // A mark that the test signed came in unchanged, and so names no call.
      if (mark.key !== undefined)
        return this.causes.byHeader({ key: mark.key, target: mark.target });
    }
    return (
      // Every COMMIT looks the same, so one in a health check would make them all noise.
      (call.head.endsTransaction ? this.latestOn.get(call.connection) : undefined) ??
      this.causes.byTrace(call) ??
      (this.isNoise(call.shape) ? 'noise' : this.infer(call))
    );
  }

  private infer(call: Arrival): Placement {
    const inferred = this.causes.byInference(call);
    return this.late?.reconsider(call, inferred) ?? inferred;
  }

  private newKey(parentKey: string | null): string {
    return childKey(parentKey, this.keyPrefix + (++this.keys).toString(36));
  }

  /** The terms of a call that this sidecar records and may fault. */
  private own(
    call: Arrival,
    parent: Parent | null,
    attribution: Attribution,
  ): { terms: CallTerms; self: Parent } {
    const { evidence, ledger } = this.scope;
    const { head, capture, shape, connection } = call;
    const key = this.newKey(parent?.key ?? null);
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
      transaction: head.transaction,
      endsTransaction: head.endsTransaction || undefined,
      enqueues: head.enqueues,
      delivery: head.delivery,
      notification: head.notification,
      ties: head.ties,
      streamed: head.streaming || undefined,
      startedAt: now(),
      target,
      poll: poll || undefined,
    };
    const landing = planned && canLand(planned.fault, head, parent === null) ? planned : undefined;
    const self = { key, target };
    const terms = {
      connection,
      work: [this.marked],
      mark: formatMark({ execution: this.arming.execution, key, target }),
      record: ledger.reserve() ? { opening, request: capture, exactQuery: head.query } : undefined,
      planned: landing,
      ended: this.late?.clueWriter.follow({
        ...call,
        self,
        parentKey: opening.parentKey,
        marked: true,
        arrives: head.delivery === true || landing?.fault.interference.deliveries !== 0,
      }),
    };
    return { terms, self };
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
  const applies = fault.appliesToCall({ ...head, streamed: head.streaming });
  return applies && entry === (fault.definition.customer ?? false);
}
