import { CAPTURE_LIMIT } from '../../../wire/call';
import { Unreadable } from '../ordered/flow';
import { AmqpFields } from './fields';
import { type AmqpFrame, FRAME_TYPES } from './frames';

/** A message, once it is whole or as much of it has come as evidence keeps. */
export interface AmqpMessage {
  /** The content header from its property flags on. */
  properties: Buffer;
  /** At most `CAPTURE_LIMIT` bytes. */
  body: Buffer;
  size: number;
}

export interface MessageHandling {
  /** How many times the other end gets the message. */
  copies: 0 | 1 | 2;
  /** Called after its last frame. */
  afterwards?: () => void;
}

interface Passing {
  decide: (message: AmqpMessage) => MessageHandling;
  handling?: MessageHandling;
  /** Not yet forwarded, or kept for a second copy. */
  frames: Buffer[];
  header?: { properties: Buffer; size: number };
  pieces: Buffer[];
  received: number;
}

/**
 * One direction of one channel. A message is a method frame, a header frame and body frames, and no
 * other frame of its channel may come between them (§4.2.6), not even one of ours.
 */
export class Lane {
  private passing?: Passing;
  private queued: Buffer[] = [];
  private isShut = false;

  constructor(private readonly write: (bytes: Buffer) => void) {}

  get inMessage(): boolean {
    return this.passing !== undefined;
  }

  /** The channel is closing, so nothing new may be sent. A message under way is completed. */
  shut(): void {
    this.isShut = true;
  }

  send(bytes: Buffer): void {
    if (this.isShut) return;
    if (this.passing?.handling) this.queued.push(bytes);
    else this.write(bytes);
  }

  /** Withholds the message that this frame opens, until `decide` has seen it. */
  open(frame: AmqpFrame, decide: Passing['decide']): void {
    this.passing = { decide, frames: [frame.bytes], pieces: [], received: 0 };
  }

  continue(frame: AmqpFrame): void {
    const { passing } = this;
    const expected = passing?.header ? FRAME_TYPES.body : FRAME_TYPES.header;
    if (!passing || frame.type !== expected) throw new Unreadable('malformed AMQP');
    const header = (passing.header ??= readHeader(frame));
    if (frame.type === FRAME_TYPES.body) passing.received += frame.payload.length;
    const whole = passing.received >= header.size;

    if (passing.handling) this.forward(passing, [frame.bytes]);
    else {
      if (frame.type === FRAME_TYPES.body) passing.pieces.push(frame.payload);
      if (!whole && passing.received < CAPTURE_LIMIT) return void passing.frames.push(frame.bytes);
      const body = Buffer.concat(passing.pieces, Math.min(passing.received, CAPTURE_LIMIT));
      passing.handling = this.isShut ? { copies: 0 } : passing.decide({ ...header, body });
      this.forward(passing, [...passing.frames.splice(0), frame.bytes]);
    }
    if (whole) this.close(passing);
  }

  /** Gives up reading, and forwards what was withheld. */
  flush(): void {
    if (this.passing && !this.passing.handling) this.passing.frames.forEach(this.write);
    this.passing = undefined;
  }

  private forward({ handling, frames: kept }: Passing, frames: Buffer[]): void {
    if (handling?.copies !== 0) frames.forEach(this.write);
    if (handling?.copies === 2) kept.push(...frames);
  }

  private close({ handling, frames: secondCopy }: Passing): void {
    this.passing = undefined;
    [...secondCopy, ...this.queued.splice(0)].forEach(this.write);
    handling?.afterwards?.();
  }
}

/** §4.2.6.1: the class, a weight that is unused, the body's size, then the properties. */
function readHeader({ payload }: AmqpFrame): { properties: Buffer; size: number } {
  const fields = new AmqpFields(payload);
  fields.take(4);
  return { size: fields.longLong(), properties: payload.subarray(12) };
}
