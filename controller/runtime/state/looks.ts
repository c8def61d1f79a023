import type { FollowedStore } from '../../../state';
import type { Bus, Notice } from '../../../wire/bus';
import type { CallRecord } from '../../../wire/call';
import type { StoreLook } from '../../model/store-look';

/** The looks of one execution, and the error of each store that the last of them could not read. */
export interface Looked {
  looks: StoreLook[];
  failures: Map<FollowedStore, unknown>;
}

/**
 * Looks at the stores during one execution, often enough that no clean-up can hide a change: when
 * a sidecar pauses the test, after each write that follows a reply, and at the end.
 */
export class Looks {
  private readonly looks: StoreLook[] = [];
  private readonly failures = new Map<FollowedStore, unknown>();
  private running: Promise<void> = Promise.resolve();
  private queued: Promise<void> | null = null;
  /** From this process's clock to the sidecars', which on a virtual machine is another. */
  private clockOffset = -Infinity;
  /** When the latest reply was paused. Infinity while a request is under way. */
  private repliedAt = Infinity;
  /** Whether a reply waits for the next look. */
  private isAtReply = false;

  constructor(
    private readonly stores: FollowedStore[],
    private readonly bus: Bus,
    private readonly execution: string,
    private readonly fronts: string[] = [],
  ) {}

  receive(notice: Notice): void {
    if (notice.execution !== this.execution) return;
    if (notice.type === 'calls' && notice.calls.some((call) => this.isLateWrite(call))) {
      void this.look();
    }
    if (notice.type !== 'paused') return;
    const { ticket, before, at } = notice;
    this.clockOffset = Math.max(this.clockOffset, at - performance.now());
    this.repliedAt = before === 'reply' ? at : Infinity;
    this.isAtReply ||= before === 'reply';
    void this.look().then(() => this.bus.publish('orders', { type: 'resume', ticket }));
  }

  async finish(): Promise<Looked> {
    await this.look();
    return { looks: this.looks, failures: this.failures };
  }

  private isLateWrite({ to, write, endedAt }: CallRecord): boolean {
    const isToStore = this.fronts.includes(to) || this.stores.some(({ service }) => service === to);
    return write && endedAt > this.repliedAt && isToStore;
  }

  /** Resolves after a look that began after this call. Callers share one that has yet to begin. */
  private look(): Promise<void> {
    this.queued ??= this.running = this.running.then(() => {
      this.queued = null;
      return this.lookNow();
    });
    return this.queued;
  }

  private async lookNow(): Promise<void> {
    const startedAt = performance.now() + this.clockOffset;
    const { isAtReply } = this;
    this.isAtReply = false;
    const rows = await Promise.all(this.stores.map((store) => this.rowsOf(store)));
    const endedAt = performance.now() + this.clockOffset;
    // The next look finds what this one could not, so it must answer for this one's time too.
    const from = this.failures.size > 0 ? (this.looks.at(-1)?.startedAt ?? -Infinity) : startedAt;
    this.looks.push({ startedAt: from, endedAt, isAtReply, rows: rows.flat() });
  }

  private async rowsOf(store: FollowedStore): Promise<StoreLook['rows']> {
    try {
      const rows = await store.diff();
      this.failures.delete(store);
      return rows.map((row) => ({ ...row, store: store.service }));
    } catch (error) {
      this.failures.set(store, error);
      return [];
    }
  }
}
