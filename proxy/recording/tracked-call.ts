import { type CallRecord, GATHER_LIMIT, TEST_CALLER } from '../../wire/call';
import type { FaultKind } from '../../wire/faults';
import type { Interference } from '../../wire/faults/definition';
import { now } from './clock';
import type { EvidenceWriter } from './evidence';
import type { ExactReplies } from './exact-reply';
import type { Ledger } from './ledger';
import type { LiveSet } from './live-set';
import type { Pauses } from './pauses';
import type { CallReport, Capture, OpenCall, ReplyCapture } from './tap';
import type { WorkCounter } from './work-counter';

/** What is known of a call when it begins. */
type Opening = Omit<CallRecord, 'endedAt' | 'request' | 'reply' | 'substitute' | 'ending'>;

/** The fault that is due on a call, and the target that planned it. */
export interface PlannedFault {
  fault: FaultKind;
  by: string;
}

/** The connection that a call is on. */
export interface CallConnection {
  /** Cuts the connection, because its relay threw. */
  fail(error: unknown): void;
  /** Has the sidecar's own service killed. */
  crashService(): void;
}

/** What the calls of one execution share. */
export interface CallScope {
  readonly open: LiveSet<TrackedCall>;
  readonly fired: Set<string>;
  readonly ledger: Ledger;
  readonly evidence: EvidenceWriter;
  readonly exactReplies: ExactReplies;
  readonly pauses: Pauses | null;
  holdLimitMs: number;
}

export interface CallTerms {
  connection: CallConnection;
  /** Each counts the call as in flight until it finishes. */
  work: WorkCounter[];
  /** Counts a delivery as in flight until it has been handled. */
  handling?: WorkCounter;
  mark?: string | null;
  /** A request of the test's that is not recorded. What it writes must still be undone. */
  isUnmarkedEntry?: boolean;
  record?: { opening: Opening; request: Capture; exactQuery?: string };
  planned?: PlannedFault;
  /** In place of the planned fault's own, for a call that waits until `over` resolves. */
  waiting?: { interference: Interference; over(call: TrackedCall): Promise<void> };
  second?: OpenCall['beginSecond'];
  other?: OpenCall['other'];
  ended?: (report: CallReport) => void;
}

/** A call from its first byte to its ending. */
export class TrackedCall implements OpenCall {
  readonly recording: boolean;
  readonly keepsWholeReply: boolean;
  readonly mark: string | null | undefined;
  readonly interference: Interference | null;
  /** `since` is for a hold that lasts until the hold limit. */
  private held: { timer: NodeJS.Timeout; then: () => void; since?: number } | null = null;
  private overtaken = false;
  private handling?: WorkCounter;
  /** Null once the call has finished. */
  private leave: (() => void) | null;

  constructor(
    private readonly scope: CallScope,
    private readonly terms: CallTerms,
  ) {
    this.recording = terms.record !== undefined;
    this.keepsWholeReply = this.opening?.parentKey === null || this.opening?.second === true;
    this.mark = terms.mark;
    this.interference = terms.waiting?.interference ?? terms.planned?.fault.interference ?? null;
    for (const work of terms.work) work.start();
    this.handling = terms.handling;
    this.handling?.start();
    this.leave = scope.open.add(this);
  }

  get holding(): boolean {
    return this.held !== null;
  }

  get connection(): CallConnection {
    return this.terms.connection;
  }

  get other(): OpenCall['other'] {
    return this.terms.other;
  }

  get opening(): Opening | undefined {
    return this.terms.record?.opening;
  }

  beforeReply(): Promise<void> | null {
    const { record, isUnmarkedEntry } = this.terms;
    const isTestWaiting =
      this.leave !== null && (isUnmarkedEntry || record?.opening.from === TEST_CALLER);
    return isTestWaiting ? (this.scope.pauses?.beforeReply() ?? null) : null;
  }

  fired(): void {
    const { planned, record } = this.terms;
    if (!planned || !this.leave) return;
    this.scope.fired.add(planned.by);
    if (record) record.opening.fault = planned.fault.text;
    if (planned.fault.interference.kills) this.connection.crashService();
  }

  hold(then: () => void, ms?: number): void {
    const open = this.leave !== null;
    if (!open && !this.overtaken) return;
    clearTimeout(this.held?.timer);
    // A reply can arrive after its execution has ended, and nothing may wait then.
    const timer = setTimeout(() => this.release(), open ? (ms ?? this.scope.holdLimitMs) : 0);
    this.held = { then, timer, since: ms === undefined ? now() : undefined };
    const { waiting } = this.terms;
    if (!waiting || !open) return;
    if (this.opening) this.opening.held = true;
    void waiting.over(this).then(() => this.release());
  }

  async beginSecond(sendFirst: () => Promise<unknown>): Promise<OpenCall | null> {
    return this.terms.second?.(sendFirst) ?? null;
  }

  gotSecondReply(): void {
    if (this.opening) this.opening.gotSecondReply = true;
  }

  noteFirstReply(reply: ReplyCapture): void {
    const { record } = this.terms;
    if (record) record.opening.firstReply = this.scope.evidence.reply(reply);
  }

  handled(): void {
    if (this.terms.second && this.opening) this.opening.answeredAt ??= now();
    this.handling?.end();
    this.handling = undefined;
  }

  /** The hold limit has changed. */
  applyHoldLimit(): void {
    const { held } = this;
    if (held?.since === undefined) return;
    clearTimeout(held.timer);
    const remaining = held.since + this.scope.holdLimitMs - now();
    held.timer = setTimeout(() => this.release(), Math.max(0, remaining));
  }

  finish(report: CallReport): void {
    clearTimeout(this.held?.timer);
    this.held = null;
    if (!this.leave) return;
    this.leave();
    this.leave = null;
    for (const work of this.terms.work) work.end();
    this.handled();
    this.guarded(() => {
      this.record(report);
      this.terms.ended?.(report);
    });
  }

  /** The execution has ended first. Releasing comes first, so that a withheld reply is recorded. */
  overtake(): void {
    this.overtaken = true;
    this.release();
    this.finish({ reply: null, ending: 'unfinished' });
  }

  private record({ request, reply, substitute, ending }: CallReport): void {
    const { ledger, evidence, exactReplies } = this.scope;
    const { record } = this.terms;
    if (!record) return;
    // Completed in place: spreading it into a new object was the dearest step of recording.
    const call = record.opening as CallRecord;
    call.endedAt = now();
    const asked = request ?? record.request;
    call.request = evidence.message(asked);
    if (call.write && call.parentKey !== null) {
      const exact = evidence.exact(asked, record.exactQuery, call.request);
      if (exact) call.exactRequest = exact;
    }
    if (reply?.streamed || asked.size > GATHER_LIMIT) call.streamed = true;
    call.reply = reply && evidence.reply(reply);
    call.ending = this.overtaken ? 'unfinished' : ending;
    // A caller that was killed did not give up.
    if (call.fault && this.interference?.kills) call.ending = 'reset';
    if (substitute) call.substitute = evidence.reply(substitute);
    const got = substitute ?? reply;
    if (got && this.keepsWholeReply) call.exactReply = exactReplies.of(got);
    ledger.record(call);
  }

  private release(): void {
    const { held } = this;
    if (!held) return;
    clearTimeout(held.timer);
    this.held = null;
    this.guarded(held.then);
  }

  /** Runs a relay's code, such as a capture that decodes lazily, where a timer may be the caller. */
  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.connection.fail(error);
    }
  }
}
