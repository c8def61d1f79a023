import type { Ending } from '../../../wire/call';
import type { Answer } from '../../../wire/faults/definition';
import type { CallHead, Capture, OpenCall, ReplyCapture } from '../../recording/tap';
import type { Conversation } from './conversation';
import { Stopped } from './flow';

/** An error in a protocol's own terms. */
export interface InjectedError {
  bytes: Buffer;
  capture: ReplyCapture;
  /** A server that gives this error then hangs up. */
  closes: boolean;
}

/**
 * What a relay must do with a request. To `refuse`, it sends a stand-in that leaves the server as
 * a real error would, and concludes on the stand-in's reply. To `drop`, it sends nothing, and
 * concludes once earlier requests have had their replies.
 */
export type Fate = 'deliver' | 'refuse' | 'drop';

/** One call on a conversation, and the carrying out of its interference. */
export class Exchange {
  readonly fate: Fate;
  /** Its request must not be passed on before `awaitTurn`. */
  readonly waits: boolean;
  /** The whole request, if `begin` saw only a part. */
  request?: Capture;
  /** What the caller is still to get in place of a prompt, true reply. */
  answer: Answer | null;
  held = false;
  private finished = false;
  private reply: ReplyCapture | null = null;
  /** The start of a withheld reply that was too long to keep, and its length so far. */
  private opening?: Buffer;
  private length = 0;

  /** Null outside an execution, and for a call of no interest. */
  static begin(
    conversation: Conversation,
    head: CallHead,
    request: Capture,
    refusal: (code?: string) => InjectedError,
  ): Exchange | null {
    const call = conversation.link.tap.begin(head, request);
    return call && new Exchange(conversation, call, refusal);
  }

  private constructor(
    private readonly conversation: Conversation,
    private readonly call: OpenCall,
    private readonly refusal: (code?: string) => InjectedError,
  ) {
    this.waits = call.interference?.waits === true;
    this.answer = this.waits ? null : (call.interference?.answer ?? null);
    if (call.interference?.deliveries !== 0) this.fate = 'deliver';
    else this.fate = this.answer?.type === 'error' ? 'refuse' : 'drop';
    conversation.open.add(this);
  }

  /** Resolves once other work has passed the call. */
  awaitTurn(): Promise<void> {
    return this.hold(() => {});
  }

  /** Frees the memory of a reply that is withheld, and not yet whole. */
  async spill(): Promise<void> {
    if (this.answer?.type === 'late') await this.hold(() => this.disarm(), this.answer.ms);
    if (this.answer) this.takeReply();
    else await this.conversation.replies.pass();
  }

  /** Answers the caller. The reply, or the stand-in's, is what `replies` now withholds. */
  async conclude(reply: ReplyCapture | null): Promise<void> {
    const { conversation, answer } = this;
    if (this.fate === 'deliver') this.reply = reply;
    if (answer?.type === 'error') return this.refuse(this.refusal(answer.code));
    if (answer?.type === 'late') await this.hold(() => this.finish('replied'), answer.ms);
    else if (answer) return this.cut(answer);
    this.finish(conversation.requests.ended ? 'abandoned' : 'replied');
    await conversation.replies.pass();
  }

  /** Lets the rest of the call pass untouched. */
  disarm(): void {
    this.answer = null;
  }

  /** Finishes a call that has no reply of its own to wait for, and so none to interfere with. */
  release(reply: ReplyCapture | null): void {
    this.reply = reply;
    this.finish('replied');
  }

  finish(ending: Ending, substitute?: ReplyCapture): void {
    if (this.finished) return;
    this.finished = true;
    this.answer = null;
    this.conversation.open.delete(this);
    this.call.finish({ request: this.request, reply: this.reply, substitute, ending });
    this.conversation.notify();
  }

  private refuse({ bytes, capture, closes }: InjectedError): void {
    const { replies } = this.conversation;
    this.call.fired();
    replies.take();
    this.finish('replied', capture);
    if (closes) this.conversation.cut('reset', bytes);
    else replies.send(bytes);
  }

  private async cut({ type }: Answer): Promise<never> {
    const { conversation } = this;
    if (type === 'silence') {
      conversation.requests.discard();
      await this.hold(() => conversation.cut('hold-limit'));
    } else {
      this.call.fired();
      const half = type === 'half' ? this.takeReply().subarray(0, this.length >> 1) : undefined;
      conversation.cut('reset', half);
    }
    throw new Stopped();
  }

  private async hold(then: () => void, ms?: number): Promise<void> {
    const { call, conversation } = this;
    call.fired();
    this.held = true;
    call.hold(() => {
      this.held = false;
      then();
      conversation.notify();
    }, ms);
    if (conversation.requests.ended) conversation.callerGaveUp();
    await conversation.until(() => !this.held);
  }

  private takeReply(): Buffer {
    const bytes = this.conversation.replies.take();
    this.length += bytes.length;
    return (this.opening ??= bytes);
  }
}
