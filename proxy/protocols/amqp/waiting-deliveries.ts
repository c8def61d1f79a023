import type { CallHead, Tap } from '../../recording/tap';
import { isBookkeeping } from './evidence';
import { AmqpFields } from './fields';
import { type AmqpFrame, FRAME_TYPES, METHODS } from './frames';

const MOST_BYTES = 1024 * 1024;

const DELIVERY: CallHead = { protocol: 'amqp', operation: 'DELIVER', write: false, delivery: true };

/** After these, a client expects no more deliveries. */
const FOLLOW_DELIVERIES = [
  METHODS.connectionClose,
  METHODS.connectionCloseOk,
  METHODS.channelClose,
  METHODS.channelCloseOk,
  METHODS.cancel,
  METHODS.cancelOk,
  METHODS.recoverOk,
];

interface Waiting {
  frames: AmqpFrame[];
  admitted: boolean;
}

/**
 * The broker's frames, with each delivery kept back until the tap admits it. Other frames overtake
 * it, because the job in its way may be waiting for one of them, such as a confirm.
 */
export class WaitingDeliveries {
  private readonly waiting: Waiting[] = [];
  /** By channel, the delivery that the next content frames belong to. */
  private readonly arriving = new Map<number, Waiting>();
  private bytes = 0;

  constructor(
    private readonly tap: Tap,
    private readonly handle: (frame: AmqpFrame) => void,
    private readonly failed: () => void,
  ) {}

  receive(frame: AmqpFrame): void {
    const { method, channel, type } = frame;
    if (type === FRAME_TYPES.method) this.arriving.delete(channel);
    if (method === METHODS.deliver || method === METHODS.getOk) this.open(frame);
    const delivery = this.arriving.get(channel);
    if (!delivery) {
      if (method !== undefined && FOLLOW_DELIVERIES.includes(method)) this.flush();
      return this.handle(frame);
    }
    delivery.frames.push(frame);
    this.bytes += frame.bytes.length;
    if (this.bytes > MOST_BYTES) this.flush();
  }

  flush(): void {
    for (const delivery of this.waiting) delivery.admitted = true;
    this.release();
  }

  /** The connection is gone. The broker sends again what was not acknowledged. */
  discard(): void {
    this.waiting.length = 0;
    this.arriving.clear();
  }

  private open(frame: AmqpFrame): void {
    const admission = isBookkeeping(exchangeOf(frame)) ? null : this.tap.admit(DELIVERY);
    if (!admission && this.waiting.length === 0) return;
    const delivery = { frames: [], admitted: !admission };
    this.waiting.push(delivery);
    this.arriving.set(frame.channel, delivery);
    admission
      ?.then(() => {
        delivery.admitted = true;
        this.release();
      })
      .catch(this.failed);
  }

  private release(): void {
    for (let first = this.waiting[0]; first?.admitted; first = this.waiting[0]) {
      this.waiting.shift();
      for (const frame of first.frames) {
        if (this.arriving.get(frame.channel) === first) this.arriving.delete(frame.channel);
        this.bytes -= frame.bytes.length;
        this.handle(frame);
      }
    }
  }
}

/** It follows the consumer's tag, which `basic.get-ok` lacks, the delivery's tag and one flag. */
function exchangeOf({ method, payload }: AmqpFrame): string {
  const fields = new AmqpFields(payload);
  if (method === METHODS.deliver) fields.shortString();
  fields.longLong();
  fields.bits();
  return fields.shortString();
}
