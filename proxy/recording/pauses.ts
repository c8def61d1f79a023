import { randomUUID } from 'node:crypto';
import type { Pause } from '../../wire/bus';
import { now } from './clock';

/** Only a controller that has died takes this long. */
const PAUSE_LIMIT_MS = 10_000;

/**
 * Holds the test up while the controller looks at the stores: before a request goes in, and before
 * its reply goes out. What the test itself does to them then falls between two requests.
 */
export class Pauses {
  private readonly waiting = new Map<string, () => void>();
  private atEntrance: Promise<void> | null = null;

  constructor(private readonly ask: (pause: Pause) => void) {}

  /** Requests that arrive together go in together, or a race between them could never happen. */
  beforeRequest(): Promise<void> {
    return (this.atEntrance ??= this.pause('request').then(() => void (this.atEntrance = null)));
  }

  beforeReply(): Promise<void> {
    return this.pause('reply');
  }

  resume(ticket: string): void {
    this.waiting.get(ticket)?.();
    this.waiting.delete(ticket);
  }

  resumeAll(): void {
    for (const ticket of this.waiting.keys()) this.resume(ticket);
  }

  private pause(before: Pause['before']): Promise<void> {
    const ticket = randomUUID();
    const timer = setTimeout(() => this.resume(ticket), PAUSE_LIMIT_MS);
    const resumed = new Promise<void>((resolve) => this.waiting.set(ticket, resolve));
    this.ask({ ticket, before, at: now() });
    return resumed.then(() => clearTimeout(timer));
  }
}
