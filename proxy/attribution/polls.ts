import type { Message } from '../../wire/call';

/**
 * Tells which of the test's requests only ask again: a read of the very same thing, with no write
 * in between. How many there are is chance, so they must not count when calls are told apart.
 */
export class Polls {
  private readonly reads = new Set<string>();

  /** Call this once for each entry request, in the order in which they start. */
  isPoll(
    { operation, query, write }: { operation: string; query?: string; write: boolean },
    request: () => Message,
  ): boolean {
    if (write) {
      this.reads.clear();
      return false;
    }
    const { body, truncated } = request();
    const read = JSON.stringify([operation, query, body]);
    const isRepeat = this.reads.has(read) && !truncated;
    this.reads.add(read);
    return isRepeat;
  }
}
