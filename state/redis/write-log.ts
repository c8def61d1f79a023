// Which keys have been written, as Redis tells a client that keeps a cache. It saves reading a large
// database whole after every write, and changes none of the server's settings.
import type { Redis } from 'ioredis';

const CHANNEL = '__redis__:invalidate';
const MOST_KEYS = 5000;

/** A point in one log. Points from different eras cannot be compared. */
export interface LogPoint {
  era: object;
  count: number;
}

export class WriteLog {
  private era = {};
  private count = 0;
  /** The count at each key's latest write, in whichever database. One character for each byte. */
  private readonly writtenAt = new Map<string, number>();

  private constructor(private readonly listener: Redis) {
    listener.on('messageBuffer', (_: Buffer, keys: unknown) => this.hear(keys));
  }

  /** Null where the server, as before Redis 6, or the user's rights do not allow it. */
  static async open(listener: Redis): Promise<WriteLog | null> {
    const log = new WriteLog(listener.on('error', () => {}));
    try {
      await listener.connect();
      await listener.client('TRACKING', 'ON', 'REDIRECT', await listener.client('ID'), 'BCAST');
      await listener.subscribe(CHANNEL);
      return log;
    } catch {
      log.close();
      return null;
    }
  }

  /** Redis sends its news before it next waits, so the answer to a PING comes after all of it. */
  async now(): Promise<LogPoint> {
    await this.listener.ping().catch(() => this.forget());
    return { era: this.era, count: this.count };
  }

  /** Null if they are not all known. */
  keysSince({ era, count }: LogPoint): string[] | null {
    if (era !== this.era) return null;
    return [...this.writtenAt].flatMap(([key, at]) => (at > count ? key : []));
  }

  close(): void {
    this.listener.disconnect();
  }

  /** Emptying a database names no keys. */
  private hear(keys: unknown): void {
    if (!Array.isArray(keys) || this.writtenAt.size + keys.length > MOST_KEYS) return this.forget();
    this.count++;
    for (const key of keys as Buffer[]) this.writtenAt.set(key.toString('latin1'), this.count);
  }

  private forget(): void {
    this.era = {};
    this.writtenAt.clear();
  }
}
