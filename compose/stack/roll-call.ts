import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '../../wire/bus';

/** Asks which sidecars answer. One does so only after its capture rules are in place. */
export class RollCall {
  private round = '';
  private readonly present = new Set<string>();

  constructor(private readonly bus: Bus) {
    void bus.subscribe('notices', (notice) => {
      if (notice.type === 'status' && notice.round === this.round) this.present.add(notice.sidecar);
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
