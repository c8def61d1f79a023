// The faults that take a whole request off its connection, to deliver it again or at another time.
import type { OpenCall } from '../../recording/tap';
import type { Channel } from '../../transport/channel';
import { sendPair } from '../order';
import type { HttpExchange } from './exchange';
import type { HttpRelay } from './relay';
import { render, type Substitute } from './substitutes';
import { askOnce, type WholeReply } from './whole-reply';

const ACKNOWLEDGEMENT: Substitute = {
  status: 200,
  headers: [['Content-Type', 'application/json']],
  body: '{}',
};

/** The first delivery uses up the connection: a server with one thread serves no other before. */
export class Redelivery {
  private readonly upstream: Channel;

  /** `bytesFor` gives the request with the mark of a call. */
  constructor(
    private readonly relay: HttpRelay,
    private readonly exchange: HttpExchange,
    private readonly call: OpenCall,
    private readonly bytesFor: (call: OpenCall) => Buffer,
  ) {
    relay.replies.detach();
    relay.toUpstream.flush();
    this.upstream = relay.toUpstream.socket;
  }

  /** The caller gets the second reply. */
  async twice(): Promise<void> {
    const { relay, exchange, call } = this;
    const first = await this.ask(this.upstream, call);
    if (first) call.noteFirstReply(first.capture);
    const second = relay.over ? null : await this.redial();
    if (!second || relay.over) {
      second?.destroy();
      return relay.abort('reset');
    }
    second.write(this.bytesFor(call));
    call.fired();
    relay.attach(second, exchange);
  }

  async asPair(): Promise<void> {
    const { relay, exchange, call } = this;
    const unused = [this.upstream];
    const { first, given } = await sendPair(call, async (own) =>
      this.ask(unused.pop() ?? (await this.redial()), own),
    );
    exchange.reply = first?.capture ?? null;
    if (!given) return relay.abort('reset');
    await call.beforeReply();
    await this.answer(given, () => exchange.finish('replied'));
  }

  /** Its sender has an answer at once, and so goes on to the calls that are to pass this one. */
  async late(isRepeat: boolean): Promise<void> {
    const { relay, exchange, call } = this;
    const first = isRepeat ? await this.ask(this.upstream, call) : null;
    if (isRepeat && !first) return relay.abort('reset');
    if (first) call.noteFirstReply(first.capture);
    this.upstream.destroy();
    // The call outlives its sender's connection.
    exchange.call = null;
    call.fired();
    call.hold(() => void this.deliverLate());
    const { keepAlive } = exchange;
    await this.answer(first ?? { ...render(ACKNOWLEDGEMENT, exchange, keepAlive), keepAlive });
  }

  private async deliverLate(): Promise<void> {
    const reply = await this.ask(await this.redial(), this.call);
    this.call.finish({ reply: reply?.capture ?? null, ending: reply ? 'replied' : 'reset' });
  }

  /** The caller's next request needs a connection, since each delivery has closed its own. */
  private async answer({ bytes, keepAlive }: WholeReply, finish?: () => void): Promise<void> {
    const { relay, exchange } = this;
    const next = keepAlive && exchange.keepAlive && !relay.over ? await this.redial() : null;
    if (relay.over) return void next?.destroy();
    finish?.();
    relay.toClient.write(bytes);
    if (next) relay.attach(next);
    else relay.hangUp('ended');
  }

  private async ask(socket: Channel | null, own: OpenCall): Promise<WholeReply | null> {
    return socket && askOnce(socket, this.bytesFor(own), this.exchange);
  }

  private redial(): Promise<Channel | null> {
    return this.relay.link.redial().catch(() => null);
  }
}
