import type { Ending } from '../../../wire/call';
import type { Answer } from '../../../wire/faults/definition';
import type { CallHead, Capture, OpenCall, ReplyCapture, Tap } from '../../recording/tap';

/** What calls need of their connection. */
export interface AmqpConnection {
  readonly tap: Tap;
  /** Resets both ends, after sending the client any `lastBytes`. */
  cut(ending: Ending, lastBytes?: Buffer): void;
  /** The same, once the broker has dealt with all that it was sent. */
  cutWhenDrained(lastBytes?: Buffer): void;
}

/** The ways in which the caller of a publish or a delivery can be answered. */
export interface Answering {
  /** Gives it the true reply. Absent when it waits for none. */
  pass?: () => void;
  /** Reports what it will get, then gives it an error. */
  refuse(code: string | undefined, report: (substitute: ReplyCapture) => void): void;
  cut(half: boolean): void;
}

/** A publish or a delivery, and the carrying out of its interference. */
export class AmqpCall {
  /** How many times its receiver is to get the message. */
  readonly deliveries: 0 | 1 | 2;
  /** Of a delivery: its broker keeps the message until it is acknowledged or rejected. */
  kept = false;
  private reply: ReplyCapture | null = null;
  private passLate?: () => void;
  private readonly settings: Tap['settings'];

  /** Null outside an execution, and for a call of no interest. */
  static begin(
    connection: AmqpConnection,
    open: Set<AmqpCall>,
    described: { head: CallHead; request: Capture } | null,
  ): AmqpCall | null {
    const call = described && connection.tap.begin(described.head, described.request);
    return call && new AmqpCall(connection, open, call);
  }

  private constructor(
    private readonly connection: AmqpConnection,
    private readonly open: Set<AmqpCall>,
    private readonly call: OpenCall,
  ) {
    this.deliveries = call.interference?.deliveries ?? 1;
    this.settings = connection.tap.settings;
    open.add(this);
  }

  /** Null once the execution is over: an ack can come long after, and must not spoil the next. */
  get answer(): Answer | null {
    const current = this.connection.tap.settings === this.settings;
    return (current && this.call.interference?.answer) || null;
  }

  fired(): void {
    this.call.fired();
  }

  /** Answers the caller. `reply` is null when the message was withheld. */
  conclude(reply: ReplyCapture | null, { pass, refuse, cut }: Answering): void {
    const { answer } = this;
    const passReply = (): void => {
      pass?.();
      this.finish(this.reply ? 'replied' : 'abandoned');
    };
    this.reply = reply;
    if (!answer || answer.type === 'reply') return passReply();
    this.fired();
    if (answer.type === 'error') {
      return refuse(answer.code, (substitute) => this.finish('replied', substitute));
    }
    if (answer.type === 'cut' || answer.type === 'half') return cut(answer.type === 'half');
    if (!pass) return passReply();
    if (answer.type === 'late') this.call.hold((this.passLate = passReply), answer.ms);
    else this.call.hold(() => this.connection.cut('hold-limit'));
  }

  /** Passes a delayed reply now, because its channel is about to close. */
  hurry(): void {
    this.passLate?.();
  }

  /** Ends a call whose channel has closed. `refusal` is the broker's reason, if it gave one. */
  interrupt(ending: Ending, refusal?: ReplyCapture): void {
    const answered = refusal !== undefined && this.reply === null && this.deliveries > 0;
    if (answered) this.reply = refusal;
    this.finish(answered ? 'replied' : ending);
  }

  private finish(ending: Ending, substitute?: ReplyCapture): void {
    this.passLate = undefined;
    if (!this.open.delete(this)) return;
    const { reply, kept, deliveries } = this;
    const isSettled = ending === 'replied' && (substitute ?? reply)?.class !== 'server-error';
    const comesAgain = kept && (!isSettled || deliveries === 2);
    this.call.finish({ reply, substitute, ending, againInMs: comesAgain ? 0 : undefined });
  }
}
