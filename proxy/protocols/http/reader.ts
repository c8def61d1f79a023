import { type Channel, wasCut } from '../../transport/channel';
import { Framing, type FramingWatcher, WINDOW } from './framing';

const LONGEST_HEAD = 1024 * 1024;
/** A stopped reader still takes in this much, so that it notices its peer leave. */
const READ_AHEAD = 256 * 1024;
/** A body that takes longer than this to arrive is treated as a stream. */
const GATHER_MS = 2000;
const EMPTY = Buffer.alloc(0);

interface MessageSink extends FramingWatcher {
  head(bytes: Buffer): void;
  /** Bytes of the body as they were on the wire, trailers included. */
  body(bytes: Buffer): void;
  end(): void;
  /** All that has arrived has been reported, which makes this the time to write. */
  caughtUp(): void;
  /** Follows the last message. `leftover` is a head that was never finished. */
  closed(how: 'ended' | 'cut', leftover: Buffer): void;
  malformed(): void;
}

/** The start of a body, or all of it, as it was on the wire. */
export interface Gathered {
  bytes: Buffer;
  complete: boolean;
}

interface Gathering {
  parts: Buffer[];
  room: number;
  timer: NodeJS.Timeout;
  resolve: (gathered: Gathered) => void;
}

/** Reports the messages that arrive on a socket, and can stop between any two reports. */
export class MessageReader {
  readonly framing: Framing;
  private chunk: Buffer = EMPTY;
  private offset = 0;
  private readonly backlog: Buffer[] = [];
  private backlogSize = 0;
  private headParts: Buffer[] = [];
  private headSize = 0;
  /** `complete`: the message has ended, and the sink is yet to hear of it. */
  private state: 'head' | 'body' | 'complete' = 'head';
  private gathering: Gathering | null = null;
  private closing: 'ended' | 'cut' | null = null;
  private stopped = false;
  private throttled = false;
  private pumping = false;
  private detached = false;

  constructor(
    private readonly socket: Channel,
    type: 'request' | 'reply',
    private readonly sink: MessageSink,
  ) {
    this.framing = new Framing(type, sink);
  }

  start(): void {
    this.socket.on('data', this.receive).on('end', this.ended).on('close', this.gone).resume();
    if (this.socket.readableEnded) this.ended();
    if (this.socket.destroyed) this.gone();
  }

  stop(): void {
    this.stopped = true;
  }

  proceed(): void {
    this.stopped = false;
    this.pump();
  }

  /** The next `length` bytes, left unread. Null unless they came with what was last reported. */
  peek(length: number): Buffer | null {
    const end = this.offset + length;
    return end <= this.chunk.length ? this.chunk.subarray(this.offset, end) : null;
  }

  /** Back-pressure from wherever the bytes go. */
  throttle(on: boolean): void {
    this.throttled = on;
    this.regulate();
  }

  /** Collects the body under way instead of reporting it, up to about `limit` bytes, then stops. */
  gather(limit: number): Promise<Gathered> {
    return new Promise((resolve) => {
      if (this.detached) return resolve({ bytes: EMPTY, complete: false });
      const timer = setTimeout(() => this.endGathering(), GATHER_MS);
      this.gathering = { parts: [], room: limit, timer, resolve };
      this.proceed();
    });
  }

  /** Lets go of the socket, and returns what was taken from it but never reported. */
  detach(): Buffer {
    if (this.detached) return EMPTY;
    this.detached = true;
    this.socket.off('data', this.receive).off('end', this.ended).off('close', this.gone).pause();
    this.framing.free();
    this.endGathering();
    return Buffer.concat([...this.headParts, this.chunk.subarray(this.offset), ...this.backlog]);
  }

  private readonly receive = (chunk: Buffer): void => {
    if (chunk.length <= WINDOW) this.backlog.push(chunk);
    else for (let at = 0; at < chunk.length;) this.backlog.push(chunk.subarray(at, (at += WINDOW)));
    this.backlogSize += chunk.length;
    this.pump();
  };

  private readonly ended = (): void => {
    this.closing = 'ended';
    this.pump();
  };

  private readonly gone = (): void => {
    if (!wasCut(this.socket)) return;
    this.closing = 'cut';
    this.pump();
  };

  private pump(): void {
    if (this.pumping) return;
    this.pumping = true;
    while (!this.stopped && !this.detached && this.step());
    this.pumping = false;
    if (this.detached) return;
    this.sink.caughtUp();
    this.regulate();
  }

  /** Makes one report. False when there is nothing left to do. */
  private step(): boolean {
    if (this.state === 'complete') {
      if (this.gathering) return this.endGathering();
      this.state = 'head';
      this.sink.end();
      return true;
    }
    // After a head the parser must run even with no bytes left, to say whether a body follows.
    if (this.offset === this.chunk.length && this.framing.stop !== 'head') {
      const next = this.backlog.shift();
      if (!next) return this.close();
      this.backlogSize -= next.length;
      this.chunk = next;
      this.offset = 0;
    }
    const { chunk, offset: from } = this;
    const to = (this.offset = this.framing.advance(chunk, from));
    const { stop } = this.framing;
    if (stop === 'error' || this.headSize > LONGEST_HEAD) {
      this.offset = from;
      // Whoever gathers must pass on what it holds first. The parser will then refuse again.
      if (this.gathering) return this.endGathering();
      this.sink.malformed();
      return false;
    }
    if (stop === 'end') this.state = 'complete';
    if (from === to) return true;
    const bytes = to - from === chunk.length ? chunk : chunk.subarray(from, to);
    if (this.state === 'head') this.takeHead(bytes, stop === 'head');
    else this.takeBody(bytes);
    return true;
  }

  private takeHead(bytes: Buffer, whole: boolean): void {
    if (!whole) {
      this.headParts.push(bytes);
      this.headSize += bytes.length;
      return;
    }
    this.state = 'body';
    this.sink.head(this.headSize === 0 ? bytes : Buffer.concat([this.takeHeadParts(), bytes]));
  }

  private takeHeadParts(): Buffer {
    const bytes = Buffer.concat(this.headParts);
    this.headParts = [];
    this.headSize = 0;
    return bytes;
  }

  private takeBody(bytes: Buffer): void {
    if (!this.gathering) return this.sink.body(bytes);
    this.gathering.parts.push(bytes);
    if ((this.gathering.room -= bytes.length) < 0) this.endGathering();
  }

  private endGathering(): false {
    const { gathering } = this;
    this.gathering = null;
    this.stopped = true;
    clearTimeout(gathering?.timer);
    gathering?.resolve({
      bytes: Buffer.concat(gathering.parts),
      complete: this.state === 'complete',
    });
    return false;
  }

  private close(): boolean {
    const how = this.closing;
    if (!how) return false;
    if (how === 'ended' && this.state === 'body' && this.framing.endsAtClose) {
      this.state = 'complete';
      return true;
    }
    if (this.gathering) return this.endGathering();
    this.closing = null;
    this.sink.closed(how, this.takeHeadParts());
    return false;
  }

  private regulate(): void {
    if (this.detached) return;
    const pause = this.throttled || this.backlogSize > READ_AHEAD;
    if (pause === this.socket.isPaused()) return;
    if (pause) this.socket.pause();
    else this.socket.resume();
  }
}
