import type { Ending } from '../../../wire/call';
import { type Channel, wasCut } from '../../transport/channel';
import { relayOpaque } from '../opaque';
import type { Link } from '../protocol';
import type { Exchange } from './exchange';
import { Flow, Stopped, Unreadable } from './flow';

/**
 * A connection on which replies come in the order of their requests. A protocol supplies one loop
 * for each direction; this runs them, and sees to every way in which the connection can end.
 */
export abstract class Conversation {
  readonly requests: Flow;
  readonly replies: Flow;
  /** The calls that have begun and not finished. */
  readonly open = new Set<Exchange>();
  private over = false;
  private released = false;
  private waiting: (() => void)[] = [];

  constructor(
    readonly link: Link,
    private readonly protocol: string,
  ) {
    const { client, upstream } = link;
    this.requests = new Flow(client, upstream);
    this.replies = new Flow(upstream, client);
    client.on('end', () => {
      this.callerGaveUp();
      this.notify();
    });
    client.on('close', () => {
      if (!this.released && wasCut(client)) this.cut('abandoned');
    });
    upstream.on('close', () => {
      if (!this.released && wasCut(upstream)) this.cut('reset');
    });
  }

  /** Each loop runs until its flow stops it. */
  protected abstract relayRequests(): Promise<void>;
  protected abstract relayReplies(): Promise<void>;

  run(): void {
    this.relayRequests().catch((error: unknown) => {
      // A client that has finished sending still gets its replies.
      if (error instanceof Stopped) this.requests.pipe();
      else this.fail(error);
    });
    this.relayReplies().catch((error: unknown) => {
      if (error instanceof Stopped) this.pipe(this.requests.ended ? 'abandoned' : 'reset');
      else this.fail(error);
    });
  }

  /** Waits for the other loop, which must call `notify` after anything that a condition reads. */
  async until(condition: () => boolean): Promise<void> {
    while (!this.over && !condition()) await new Promise<void>((wake) => this.waiting.push(wake));
    if (this.over) throw new Stopped();
  }

  notify(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  callerGaveUp(): void {
    if ([...this.open].some((exchange) => exchange.held)) this.cut('abandoned');
  }

  /** Closes both ends, after sending the client any `lastBytes`. */
  cut(ending: Ending, lastBytes?: Buffer): void {
    const { client, upstream } = this.link;
    this.end(ending);
    this.requests.discard();
    this.replies.discard();
    resetAfter(upstream);
    resetAfter(client, lastBytes);
  }

  /** Ends both loops, and has `next` take the channels over as they are. */
  protected handOver(next: () => void): never {
    if (!this.over) {
      this.end('unfinished');
      this.released = true;
      this.requests.release();
      this.replies.release();
      next();
    }
    throw new Stopped();
  }

  /** Both ends have agreed to go on in TLS. See `Link.startTls`. */
  protected startTls(reason: string, relay: (inside: Link) => void): never {
    return this.handOver(() => this.link.startTls(reason, relay));
  }

  private fail(error: unknown): void {
    if (this.over) return;
    const reason = error instanceof Unreadable ? error.message : `unreadable ${this.protocol}`;
    this.link.tap.passThrough(reason);
    if (this.requests.ended || this.replies.ended) return this.pipe('unfinished');
    this.end('unfinished');
    this.requests.flush();
    this.replies.flush();
    relayOpaque(this.link);
  }

  private pipe(ending: Ending): void {
    this.end(ending);
    this.requests.pipe();
    this.replies.pipe();
  }

  private end(ending: Ending): void {
    this.over = true;
    for (const exchange of this.open) exchange.finish(ending);
    this.notify();
  }
}

/** A reset would discard what is still queued, so it waits for one last write. */
function resetAfter(channel: Channel, lastBytes?: Buffer): void {
  if (channel.destroyed) return;
  if (channel.writable) channel.write(lastBytes ?? '', () => channel.reset());
  else channel.destroySoon();
}
