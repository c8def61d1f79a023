import { CAPTURE_LIMIT } from '../../../wire/call';
import type { Channel } from '../../transport/channel';

/** Reading on behind a held call is how its caller's hang-up is noticed. */
const READ_AHEAD = 4 * CAPTURE_LIMIT;
const LINE_FEED = 0x0a;

/** Unwinds a parser whose stream has ended, or has been taken from it. */
export class Stopped extends Error {}

/** Unwinds a parser that cannot follow its stream. The message is the reason to list. */
export class Unreadable extends Error {}

/**
 * One direction of a connection. Bytes that a parser reads are withheld until it passes or takes
 * them, so wherever it stops, piping the rest loses nothing.
 */
export class Flow {
  ended = false;
  /** Bytes read so far. */
  position = 0;
  /** The withheld bytes, then the unread ones. */
  private buffer: Buffer = Buffer.alloc(0);
  private cursor = 0;
  private stopped = false;
  private wake: (() => void) | null = null;

  constructor(
    private readonly source: Channel,
    private readonly target: Channel,
  ) {
    source.on('data', this.receive).resume();
    source.on('end', () => {
      this.ended = true;
      this.wake?.();
    });
    target.on('drain', () => this.wake?.());
  }

  get withheld(): number {
    return this.cursor;
  }

  get withheldBytes(): Buffer {
    return this.buffer.subarray(0, this.cursor);
  }

  /** The source has ended, and all that it sent has been passed or taken. */
  get spent(): boolean {
    return this.ended && this.buffer.length === 0;
  }

  private get unread(): number {
    return this.buffer.length - this.cursor;
  }

  /** The next byte, left unread. */
  async peek(): Promise<number> {
    while (this.stopped || this.unread === 0) await this.more();
    return this.buffer.readUInt8(this.cursor);
  }

  async read(length: number): Promise<Buffer> {
    while (this.stopped || this.unread < length) await this.more();
    return this.advance(length);
  }

  /** Whatever has arrived, up to `most` bytes. */
  async some(most: number): Promise<Buffer> {
    await this.peek();
    return this.advance(Math.min(most, this.unread));
  }

  /** Up to and including a line feed, or the first `CAPTURE_LIMIT` bytes of a longer line. */
  async line(): Promise<Buffer> {
    for (let searched = 0; ; await this.more()) {
      const feed = this.buffer.indexOf(LINE_FEED, this.cursor + searched);
      if (feed >= 0) return this.advance(Math.min(feed + 1 - this.cursor, CAPTURE_LIMIT));
      if (this.unread >= CAPTURE_LIMIT) return this.advance(CAPTURE_LIMIT);
      searched = this.unread;
    }
  }

  /** Reads `length` bytes piece by piece, so that `each` can pass or take them as they come. */
  async stream(length: number, each: (piece: Buffer) => unknown): Promise<void> {
    for (let left = length; left > 0;) {
      const piece = await this.some(left);
      left -= piece.length;
      await each(piece);
    }
  }

  /** Removes the withheld bytes from the stream, or the first `length` of them. */
  take(length = this.cursor): Buffer {
    const bytes = this.buffer.subarray(0, length);
    this.buffer = this.buffer.subarray(length);
    this.cursor -= length;
    return bytes;
  }

  /** Forwards what `take` would remove, and waits until the target has room for more. */
  async pass(length = this.cursor): Promise<void> {
    this.send(this.take(length));
    while (this.target.writableNeedDrain && !this.stopped) await this.change();
  }

  send(bytes: Buffer | string): void {
    if (bytes.length === 0 || !this.target.writable) return;
    // Messages that arrived together leave together.
    if (this.target.writableCorked === 0) {
      this.target.cork();
      process.nextTick(() => this.target.uncork());
    }
    this.target.write(bytes);
  }

  /** Stops the parser, and forwards what has arrived and has not been passed or taken. */
  flush(): void {
    this.send(this.stop());
  }

  /** Flushes, and relays the rest unread. */
  pipe(): void {
    if (this.stopped) return;
    this.flush();
    this.source.pipe(this.target);
  }

  /** Stops the parser, and throws away whatever else the source sends. */
  discard(): void {
    this.stop();
    this.source.resume();
  }

  /** Stops the parser, and leaves the source paused with all that has not been passed or taken. */
  release(): void {
    const rest = this.stop();
    this.source.pause();
    if (rest.length > 0) this.source.unshift(rest);
  }

  private stop(): Buffer {
    this.stopped = true;
    this.source.off('data', this.receive);
    this.wake?.();
    this.cursor = this.buffer.length;
    return this.take();
  }

  private readonly receive = (chunk: Buffer): void => {
    this.buffer = this.buffer.length === 0 ? chunk : Buffer.concat([this.buffer, chunk]);
    if (this.unread > READ_AHEAD) this.source.pause();
    this.wake?.();
  };

  private advance(length: number): Buffer {
    this.position += length;
    this.cursor += length;
    return this.buffer.subarray(this.cursor - length, this.cursor);
  }

  private async more(): Promise<void> {
    if (this.stopped || this.ended) throw new Stopped();
    this.source.resume();
    await this.change();
  }

  private change(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }
}
