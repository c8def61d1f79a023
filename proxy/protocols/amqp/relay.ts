import type { Ending } from '../../../wire/call';
import type { ReplyCapture, Tap } from '../../recording/tap';
import { Conversation } from '../ordered/conversation';
import { type Flow, Stopped } from '../ordered/flow';
import type { AmqpConnection } from './call';
import { AmqpChannel } from './channel';
import { readRefusal } from './evidence';
import { AmqpFields } from './fields';
import { type AmqpFrame, closeFrame, METHODS, takeFrame } from './frames';
import { WaitingDeliveries } from './waiting-deliveries';
import { AmqpLogin } from './login';
import type { VirtualHost } from './virtual-host';

const PROTOCOL_HEADER_SIZE = 8;

/**
 * Hands each frame to its channel. Channel 0 carries the login and the heartbeats, which are
 * no calls. Replies come in no fixed order here, so calls are kept by their channels.
 */
export class AmqpRelay extends Conversation implements AmqpConnection {
  private readonly channels = new Map<number, AmqpChannel>();
  /** A fault has asked the broker to close, and cuts the client once it has. */
  private draining?: { lastBytes?: Buffer };
  private readonly deliveries = new WaitingDeliveries(
    this.link.tap,
    (frame) => this.fromBroker(frame),
    () => this.cut('reset'),
  );
  private login?: AmqpLogin;
  private host?: VirtualHost;

  get tap(): Tap {
    return this.link.tap;
  }

  override cut(ending: Ending, lastBytes?: Buffer): void {
    this.deliveries.discard();
    this.endCalls(ending);
    super.cut(ending, lastBytes);
  }

  /** A broker that is merely reset drops the messages that it has read and not yet routed. */
  cutWhenDrained(lastBytes?: Buffer): void {
    this.endCalls('reset');
    this.draining = { lastBytes };
    this.requests.send(closeFrame(0, 200, ''));
    this.requests.discard();
  }

  protected async relayRequests(): Promise<void> {
    this.login = new AmqpLogin(Buffer.from(await this.requests.read(PROTOCOL_HEADER_SIZE)));
    await this.requests.pass();
    await this.relayFrames(this.requests, 'abandoned', (frame) => this.fromClient(frame));
  }

  protected relayReplies(): Promise<void> {
    return this.relayFrames(this.replies, 'reset', (frame) => this.deliveries.receive(frame));
  }

  private async relayFrames(
    flow: Flow,
    endingIfClosed: Ending,
    handle: (frame: AmqpFrame) => void,
  ): Promise<void> {
    let unhandled: AmqpFrame | undefined;
    try {
      for (;;) {
        unhandled = await takeFrame(flow);
        handle(unhandled);
        unhandled = undefined;
        await flow.pass();
      }
    } catch (error) {
      const stopped = error instanceof Stopped;
      if (stopped && flow === this.requests) this.deliveries.discard();
      else this.deliveries.flush();
      this.endCalls(stopped ? endingIfClosed : 'unfinished');
      // The rest passes unread, so all that was withheld must go ahead of it.
      if (!stopped) this.flushLanes();
      if (unhandled) flow.send(unhandled.bytes);
      throw error;
    }
  }

  private fromClient(frame: AmqpFrame): void {
    this.host?.notice(frame);
    if (frame.channel !== 0) return this.channel(frame.channel).fromClient(frame);
    this.login?.fromClient(frame);
    if (frame.method === METHODS.connectionClose) {
      for (const channel of this.channels.values()) channel.hurry();
    }
    this.requests.send(frame.bytes);
  }

  private fromBroker(frame: AmqpFrame): void {
    const { method, payload } = frame;
    if (this.draining) {
      const closed = method === METHODS.connectionCloseOk || method === METHODS.connectionClose;
      if (closed) this.cut('reset', this.draining.lastBytes);
      return;
    }
    if (frame.channel !== 0) return this.channel(frame.channel).fromBroker(frame);
    if (method === METHODS.connectionOpenOk) this.enterHost();
    if (method === METHODS.connectionCloseOk) this.endCalls('abandoned');
    if (method === METHODS.connectionClose) {
      this.endCalls('reset', readRefusal(new AmqpFields(payload)));
    }
    this.replies.send(frame.bytes);
  }

  private enterHost(): void {
    const host = (this.host = this.login?.enter(this.link));
    const held = (): string[] => [...this.channels.values()].flatMap((each) => each.held());
    host?.holders.add(held);
    this.link.upstream.once('close', () => host?.holders.delete(held));
  }

  private channel(number: number): AmqpChannel {
    let channel = this.channels.get(number);
    if (!channel) {
      channel = new AmqpChannel(this, number, {
        toBroker: (bytes) => this.requests.send(bytes),
        toClient: (bytes) => this.replies.send(bytes),
        closed: () => this.channels.delete(number),
      });
      this.channels.set(number, channel);
    }
    return channel;
  }

  private endCalls(ending: Ending, refusal?: ReplyCapture): void {
    for (const channel of this.channels.values()) channel.endCalls(ending, refusal);
  }

  private flushLanes(): void {
    for (const { toBroker, toClient } of this.channels.values()) {
      toBroker.flush();
      toClient.flush();
    }
  }
}
