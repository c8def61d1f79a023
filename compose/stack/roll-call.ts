import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '../../wire/bus';

const SOCKETS_LIMIT_MS = 2000;

/** Asks which sidecars answer. One does so only after its capture rules are in place. */
export class RollCall {
  private round = '';
  private readonly present = new Set<string>();
  private readonly asking = new Map<string, (sockets?: string) => void>();

  constructor(private readonly bus: Bus) {
    void bus.subscribe('notices', (notice) => {
      if (notice.type !== 'status') return;
      if (notice.round === this.round) this.present.add(notice.sidecar);
      this.asking.get(notice.round)?.(notice.sockets);
    });
  }

  /** See `Status.sockets`. Undefined when the sidecar does not answer. */
  socketsOf(sidecar: string): Promise<string | undefined> {
    const round = randomUUID();
    return new Promise((resolve) => {
      const end = (sockets?: string): void => {
        clearTimeout(limit);
        this.asking.delete(round);
        resolve(sockets);
      };
      const limit = setTimeout(end, SOCKETS_LIMIT_MS);
      this.asking.set(round, end);
      this.bus.publish('orders', { type: 'sockets', round, sidecar });
    });
  }

  /** Those that have not answered within the limit. */
  async absent(sidecars: string[], limitMs: number): Promise<string[]> {
    this.round = randomUUID();
    this.present.clear();
    for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
      const absent = sidecars.filter((sidecar) => !this.present.has(sidecar));
      if (absent.length === 0 || Date.now() > deadline) return absent;
      this.bus.publish('orders', { type: 'poll', round: this.round });
    }
  }
}
