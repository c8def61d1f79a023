import type { Bus } from '../../../wire/bus';
import type { CallRecord } from '../../../wire/call';
import type { Lessons, WaitingCaller } from '../../model/recording';
import type { Sidecars } from '../sidecars/sidecars';

/** Long enough for the record to show that the caller answered while the call was held. */
const AFTER_ANSWER_MS = 300;

interface Watched {
  execution: string;
  caller: WaitingCaller;
  longestMs: number;
  answeredAfterMs?: number;
  hasTestEnded?: boolean;
}

/**
 * Ends a hold once its caller has answered: a client may give up and leave its connection open.
 * Until the test ends the hold stays, since that connection may be what spoils a later request.
 */
export class HoldEnder {
  private subscribed?: Promise<void>;
  private watched?: Watched;

  constructor(
    private readonly bus: Bus,
    private readonly sidecars: Sidecars,
  ) {}

  async watch(execution: string, { caller, shortHold }: Lessons): Promise<void> {
    this.watched = caller && { execution, caller, longestMs: shortHold?.ms ?? Infinity };
    if (!caller) return;
    await (this.subscribed ??= this.bus.subscribe('notices', (notice) => {
      if (notice.type === 'calls' && notice.execution === this.watched?.execution)
        this.hear(this.watched, notice.calls);
    }));
  }

  noteTestEnd(): void {
    if (this.watched) this.endIfDue(Object.assign(this.watched, { hasTestEnded: true }));
  }

  private hear(watched: Watched, calls: CallRecord[]): void {
    const answered = calls.find(({ target }) => target === watched.caller.id);
    if (answered?.ending !== 'replied') return;
    watched.answeredAfterMs = answered.endedAt - answered.startedAt;
    this.endIfDue(watched);
  }

  private endIfDue({ caller, longestMs, answeredAfterMs = 0, hasTestEnded }: Watched): void {
    if (hasTestEnded && answeredAfterMs > caller.afterMs)
      this.sidecars.shortenHolds(Math.min(answeredAfterMs + AFTER_ANSWER_MS, longestMs));
  }
}
