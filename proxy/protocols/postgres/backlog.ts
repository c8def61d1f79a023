import { Queue } from '../ordered/queue';
import type { Query } from './query';
import type { Statement } from './statement';

/** A client's message that runs nothing, but decides when the server answers. */
export type Boundary = 'sync' | 'flush' | 'copy-end';

/** A Describe, and the query that it asks about. */
interface Description {
  described?: Query;
}

export type BacklogEntry = Statement | Description | Boundary;

/** What the client has sent and the server has yet to deal with, oldest first. */
export class Backlog {
  /** The server ignores Sync and Flush while it takes COPY data. */
  copying = false;
  private readonly queue = new Queue<BacklogEntry>();

  push(entry: BacklogEntry): void {
    this.queue.push(entry);
  }

  shift(): void {
    this.queue.shift();
  }

  /** The entry that the server is answering. A Flush has no answer of its own. */
  answering(): BacklogEntry | undefined {
    while (this.next() === 'flush') this.queue.shift();
    return this.queue.first;
  }

  /** The next entry that the server will heed. */
  next(): BacklogEntry | undefined {
    for (; ; this.queue.shift()) {
      const entry = this.queue.first;
      const ignored = this.copying && (entry === 'sync' || entry === 'flush');
      if (entry === 'copy-end') this.copying = false;
      else if (!ignored) return entry;
    }
  }
}
