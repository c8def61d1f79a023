import type { Ending } from '../../../wire/call';
import type { ReplyCapture } from '../../recording/tap';
import type { AmqpConnection } from './call';
import { Deliveries } from './deliveries';
import { readRefusal } from './evidence';
import { AmqpFields } from './fields';
import { type AmqpFrame, closeFrame, FRAME_TYPES, methodFrame, METHODS } from './frames';
import { Lane } from './lane';
import { Publishes } from './publishes';

/** How a channel writes to the two ends of its connection. */
interface Ends {
  toBroker(bytes: Buffer): void;
  toClient(bytes: Buffer): void;
  /** The channel's number is free again. */
  closed(): void;
}

/**
 * One channel of a connection. A fault closes it at the broker first, so that its number is free
 * there by the time that the client can open it again:
 *
 *   open ── fault: close to the broker ──▶ closing at the broker
 *        ── its close-ok: the error to the client ──▶ closing at the client
 *        ── its close-ok ──▶ closed
 *
 * Meanwhile the client's frames are discarded, as a broker discards them after an error.
 */
export class AmqpChannel {
  readonly toBroker: Lane;
  readonly toClient: Lane;
  private readonly publishes: Publishes;
  private readonly deliveries: Deliveries;
  private faulted?: { error: Buffer; toldClient: boolean; clientClosedToo: boolean };
  private closing = false;

  constructor(
    connection: AmqpConnection,
    readonly number: number,
    private readonly ends: Ends,
  ) {
    this.toBroker = new Lane(ends.toBroker);
    this.toClient = new Lane(ends.toClient);
    this.publishes = new Publishes(connection, this);
    this.deliveries = new Deliveries(connection, this);
  }

  fromClient(frame: AmqpFrame): void {
    if (this.toBroker.inMessage) return this.toBroker.continue(frame);
    if (this.faulted) return this.fromClientAfterFault(frame);
    if (frame.type !== FRAME_TYPES.method) return this.toBroker.continue(frame);
    switch (frame.method) {
      case METHODS.publish:
        return this.publishes.publish(frame);
      case METHODS.ack:
      case METHODS.nack:
      case METHODS.reject:
        return this.deliveries.acknowledge(frame);
      case METHODS.confirmSelect:
        this.publishes.confirming = true;
        break;
      case METHODS.consume:
        this.deliveries.consume(frame);
        break;
      case METHODS.get:
        this.deliveries.get(frame);
        break;
      case METHODS.recover:
      case METHODS.recoverAsync:
        this.deliveries.recover();
        break;
      case METHODS.channelClose:
        this.hurry();
        this.beginClosing();
        break;
      case METHODS.channelCloseOk:
        this.close('reset');
    }
    this.ends.toBroker(frame.bytes);
  }

  fromBroker(frame: AmqpFrame): void {
    if (this.toClient.inMessage || frame.type !== FRAME_TYPES.method) {
      return this.toClient.continue(frame);
    }
    switch (frame.method) {
      case METHODS.deliver:
      case METHODS.getOk:
        return this.deliveries.deliver(frame);
      case METHODS.return:
        return this.publishes.return(frame);
      case METHODS.ack:
      case METHODS.nack:
        return this.publishes.confirm(frame);
      case METHODS.consumeOk:
        this.deliveries.consumeOk(frame);
        break;
      case METHODS.cancelOk:
        this.deliveries.cancelOk(frame);
        break;
      case METHODS.channelClose:
        if (this.faulted) return this.ends.toBroker(this.closeOk());
        this.beginClosing();
        this.endCalls('reset', readRefusal(new AmqpFields(frame.payload)));
        break;
      case METHODS.channelCloseOk:
        if (this.faulted) return this.tellClientOfFault(this.faulted);
        this.close('abandoned');
    }
    this.ends.toClient(frame.bytes);
  }

  closeWith(error: Buffer): void {
    if (this.closing) return;
    this.faulted = { error, toldClient: false, clientClosedToo: false };
    this.toBroker.send(closeFrame(this.number, 200, ''));
    this.beginClosing();
  }

  /** See `Deliveries.held`. */
  held(): string[] {
    return this.deliveries.held();
  }

  /** Passes the replies that are being delayed, ahead of a close that the client sent after them. */
  hurry(): void {
    for (const call of [...this.publishes.calls, ...this.deliveries.calls]) call.hurry();
  }

  /** `refusal` is the broker's reason for closing, and so its reply to publishes still open. */
  endCalls(ending: Ending, refusal?: ReplyCapture): void {
    for (const call of this.publishes.calls) call.interrupt(ending, refusal);
    // The caller of a delivery is the broker, which never gives up on one.
    for (const call of this.deliveries.calls) {
      call.interrupt(ending === 'abandoned' ? 'reset' : ending);
    }
  }

  private fromClientAfterFault({ method }: AmqpFrame): void {
    if (method === METHODS.channelCloseOk) return this.close('reset');
    if (method !== METHODS.channelClose || !this.faulted) return;
    if (this.faulted.toldClient) this.ends.toClient(this.closeOk());
    else this.faulted.clientClosedToo = true;
  }

  private tellClientOfFault(faulted: NonNullable<AmqpChannel['faulted']>): void {
    faulted.toldClient = true;
    this.endCalls('reset');
    this.ends.toClient(faulted.error);
    if (faulted.clientClosedToo) this.ends.toClient(this.closeOk());
  }

  private beginClosing(): void {
    this.closing = true;
    this.toBroker.shut();
  }

  private closeOk(): Buffer {
    return methodFrame(this.number, METHODS.channelCloseOk);
  }

  private close(ending: Ending): void {
    this.endCalls(ending);
    this.ends.closed();
  }
}
