import type { Channel } from '../../transport/channel';

/** Copying up to this much is cheaper than a vectored write. */
const WORTH_COPYING = 16 * 1024;

const due: Outlet[] = [];

function flushDue(): void {
  for (const outlet of due.splice(0)) outlet.flush();
}

/** Writes to a socket in as few packets as the bytes arrived in, and reports back-pressure. */
export class Outlet {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    readonly socket: Channel,
    private readonly throttle: (on: boolean) => void,
  ) {
    socket.on('drain', () => throttle(false));
  }

  send(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.parts.push(bytes);
    this.size += bytes.length;
  }

  /**
   * Flushes once the event loop has read every socket that is ready. Small writes cost much less
   * back to back than between parsing: caches stay warm, and their readers need waking only once.
   */
  flushSoon(): void {
    if (this.size > WORTH_COPYING) this.flush();
    else if (this.size > 0 && due.push(this) === 1) setImmediate(flushDue);
  }

  flush(): void {
    const { socket, parts, size } = this;
    if (size === 0) return;
    this.parts = [];
    this.size = 0;
    if (!socket.writable) return;
    if (parts.length === 1) socket.write(parts[0] as Buffer);
    else if (size <= WORTH_COPYING) socket.write(Buffer.concat(parts, size));
    else {
      socket.cork();
      for (const part of parts) socket.write(part);
      socket.uncork();
    }
    if (socket.writableNeedDrain) this.throttle(true);
  }

  write(bytes: Buffer): void {
    this.send(bytes);
    this.flush();
  }

  end(): void {
    this.flush();
    this.socket.end();
  }
}
