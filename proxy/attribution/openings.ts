import { now } from '../recording/clock';
import type { CallConnection } from '../recording/tracked-call';

export interface NewConnection {
  openedAt: number;
  /** How many connections have been opened since, and are yet to carry a call too. */
  laterOnes: number;
}

/** The connections that a service has opened, until each carries its first call. */
export class Openings {
  private readonly open = new Set<{ connection: CallConnection; openedAt: number }>();

  /** Returns how to remove it. One that starts over, inside TLS, keeps its time. */
  add(connection: CallConnection): () => void {
    const entry = { connection, openedAt: this.timeOf(connection) ?? now() };
    this.open.add(entry);
    return () => void this.open.delete(entry);
  }

  of(connection: CallConnection): NewConnection | undefined {
    const openedAt = this.timeOf(connection);
    if (openedAt === undefined) return undefined;
    const later = [...this.open].filter((other) => other.openedAt > openedAt);
    return { openedAt, laterOnes: later.length };
  }

  private timeOf(connection: CallConnection): number | undefined {
    for (const entry of this.open) if (entry.connection === connection) return entry.openedAt;
    return undefined;
  }
}
