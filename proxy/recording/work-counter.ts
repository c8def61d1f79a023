import type { Activity } from '../../wire/bus';
import { now } from './clock';

/** Counts work under way, and remembers when the last of it ended. */
export class WorkCounter {
  inFlight = 0;
  startedAt = -Infinity;
  endedAt = -Infinity;

  start(): void {
    this.inFlight++;
    this.startedAt = now();
  }

  end(): void {
    this.inFlight--;
    this.endedAt = now();
  }

  /** Ends work that came to nothing, and so starts no settle window. */
  cancel(): void {
    this.inFlight--;
  }

  /** In flight, or ended less than `ms` ago. */
  activeWithin(ms: number): boolean {
    return this.inFlight > 0 || now() - this.endedAt < ms;
  }

  activity(): Activity {
    const { inFlight, endedAt } = this;
    if (inFlight > 0) return { inFlight, quietMs: 0 };
    return { inFlight, quietMs: endedAt === -Infinity ? null : now() - endedAt };
  }
}
