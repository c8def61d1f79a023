import type { Bus } from '../wire/bus';

/**
 * Runs `attempt` again while it shows another client that cannot go through opened TLS. Such a client
 * fails once, and is passed through from then on, so only an attempt that shows none counts.
 */
export class TlsWarmUp {
  private refusals = 0;

  /** `hear` is told the id of each sidecar that has found such a client. */
  constructor(bus: Bus, hear?: (sidecar: string) => void) {
    void bus.subscribe('refusals', ({ sidecar }) => {
      this.refusals++;
      hear?.(sidecar);
    });
  }

  async repeat<Result>(attempt: () => Promise<Result>): Promise<Result> {
    // This ends, because a sidecar tells of each route once, and of only so many.
    for (;;) {
      this.refusals = 0;
      try {
        const result = await attempt();
        if (this.refusals === 0) return result;
      } catch (error) {
        if (this.refusals === 0) throw error;
      }
    }
  }
}
