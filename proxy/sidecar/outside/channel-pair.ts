import { Duplex } from 'node:stream';
import type { Channel } from '../../transport/channel';

class MemoryChannel extends Duplex implements Channel {
  other!: MemoryChannel;
  /** Lets the other end write again. */
  private drained?: () => void;

  constructor() {
    super({ allowHalfOpen: true });
    this.on('error', () => {});
  }

  reset(): void {
    this.destroy(new Error('reset'));
  }

  destroySoon(): void {
    this.end(() => this.destroy());
  }

  override _read(): void {
    const { drained } = this;
    this.drained = undefined;
    drained?.();
  }

  // Later, as over a socket: a relay does not expect a reply in the middle of its own write.
  override _write(chunk: Buffer, _encoding: string, written: () => void): void {
    setImmediate(() => {
      if (chunk.length === 0 || this.other.destroyed || this.other.push(chunk)) written();
      else this.other.drained = written;
    });
  }

  override _final(done: () => void): void {
    this.other.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this._read();
    if (error || !this.writableFinished) setImmediate(() => this.other.reset());
    done(error);
  }
}

/** The two ends of a connection that never leaves the process. */
export function channelPair(): [Channel, Channel] {
  const [near, far] = [new MemoryChannel(), new MemoryChannel()];
  near.other = far;
  far.other = near;
  return [near, far];
}
