import type { Http2Stream, IncomingHttpHeaders } from 'node:http2';
import { CAPTURE_LIMIT } from '../../../wire/call';
import type { WholeBody } from '../../recording/whole-body';
import { Http2Head } from './head';

/** A body that has nowhere to go yet is taken in up to this size, unless `gather` asks for more. */
const READ_AHEAD = CAPTURE_LIMIT;

/** A request or reply, as far as it has arrived. */
export interface Http2Message {
  readonly head: Http2Head;
  /** Its start, up to the capture limit. */
  readonly body: Buffer;
  readonly whole?: WholeBody;
  readonly size: number;
  readonly trailers: Http2Head | null;
  readonly complete: boolean;
}

export interface Patience {
  ms: number;
  /** The time runs only from the first byte of the body. */
  fromFirstByte?: boolean;
}

/** One direction of a stream. It keeps what arrives until it is told where to send it. */
export class Inflow implements Http2Message {
  size = 0;
  trailers: Http2Head | null = null;
  complete: boolean;
  private readonly captured: Buffer[] = [];
  private withheld: Buffer[] = [];
  private room = READ_AHEAD;
  private target: Http2Stream | 'undecided' | 'nowhere' = 'undecided';
  private throttles = true;
  private onProgress: (() => void) | null = null;

  constructor(
    private readonly source: Http2Stream,
    readonly head: Http2Head,
    private readonly capturing: boolean,
    readonly whole?: WholeBody,
  ) {
    this.complete = head.endsStream;
    source.on('data', (chunk: Buffer) => this.receive(chunk));
    source.on('trailers', (headers: IncomingHttpHeaders, flags: number, raw?: string[]) => {
      this.trailers = new Http2Head(headers, flags, raw);
    });
    // Node also emits `end` for a stream that was cut, but destroys that one first.
    source.prependListener('end', () => {
      if (source.destroyed || source.rstCode || this.complete) return;
      this.complete = true;
      if (typeof this.target !== 'string') this.target.end();
      this.onProgress?.();
    });
  }

  get body(): Buffer {
    const [first, second] = this.captured;
    return first && !second ? first : Buffer.concat(this.captured);
  }

  /** All of the body that has arrived and not been sent on. */
  get unsent(): Buffer {
    return Buffer.concat(this.withheld);
  }

  /** Resolves once the body is complete, or cut, or over `limit` bytes, or has taken too long. */
  gather(limit: number, { ms, fromFirstByte }: Patience): Promise<void> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const done = (): void => {
        clearTimeout(timer);
        this.onProgress = null;
        this.source.off('close', done);
        resolve();
      };
      this.room = Math.max(this.room, limit);
      this.source.on('close', done).resume();
      this.onProgress = () => {
        if (this.complete || this.source.destroyed || this.size > limit) done();
        else if (this.size > 0 || !fromFirstByte) timer ??= setTimeout(done, ms);
      };
      this.onProgress();
    });
  }

  /**
   * Sends the body and trailers to a stream opened with `waitForTrailers`. Without that option Node
   * ends a stream in good order before resetting it, so a cut body would pass for a whole one.
   * A complete message can be sent more than once. `sent` runs after its last frame.
   */
  sendTo(target: Http2Stream, sent?: () => void): void {
    if (this.head.endsStream) return sent?.();
    endWithTrailers(target, () => this.trailers, sent);
    for (const chunk of this.withheld) target.write(chunk);
    if (this.complete) return void target.end();
    this.withheld = [];
    this.target = target;
    const resume = (): void => void this.source.resume();
    target.on('drain', resume).on('aborted', resume);
    resume();
  }

  /** Reads the rest, and sends it nowhere. */
  discard(): void {
    this.target = 'nowhere';
    this.source.resume();
  }

  /** Takes in what is left, however slow its reader is. */
  stopThrottling(): void {
    this.throttles = false;
    this.source.resume();
  }

  private receive(chunk: Buffer): void {
    if (this.capturing && this.size < CAPTURE_LIMIT) {
      this.captured.push(chunk.subarray(0, CAPTURE_LIMIT - this.size));
    }
    this.whole?.add(chunk);
    this.size += chunk.length;
    if (!this.handOn(chunk) && this.throttles) this.source.pause();
    this.onProgress?.();
  }

  /** False when there is no room for more. */
  private handOn(chunk: Buffer): boolean {
    const { target } = this;
    if (target === 'nowhere') return true;
    if (target !== 'undecided') return !target.writable || target.write(chunk);
    this.withheld.push(chunk);
    return this.size <= this.room;
  }
}

export function endWithTrailers(
  stream: Http2Stream,
  trailers: () => Http2Head | null,
  sent?: () => void,
): void {
  stream.once('wantTrailers', () => {
    try {
      stream.sendTrailers(trailers()?.outgoing() ?? {});
      // Node submits trailers in an immediate of its own, which this one follows.
      if (sent) setImmediate(sent);
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
}

const ignore = (): void => {};

/** Node's session keeps a closed stream for a while, and with it all that its listeners refer to. */
export function forget(stream: Http2Stream): void {
  stream.removeAllListeners().on('error', ignore);
}
