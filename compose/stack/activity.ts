import { type Engine, unlessRefused } from '../engine/api';

/** A service that uses more of a core than this is still starting. */
const BUSY_SHARE = 0.04;

export interface StartPatience {
  /** How long the whole stack must have done nothing. */
  quietMs: number;
  /** Since the last step forward, for a service that is never quiet. */
  limitMs: number;
}

/** Tells a stack that is still starting from one that has done all that it will. */
export class StartActivity {
  private readonly cpu = new Map<string, { at: number; usedMs: number }>();
  private lastStep = Date.now();
  private lastActivity = Date.now();

  constructor(private readonly engine: Engine) {}

  /** Something is under way that others may be waiting for. */
  noteActivity(): void {
    this.lastActivity = Date.now();
  }

  /** The same, and sure to end, so that every patience starts afresh. */
  noteStep(): void {
    this.lastStep = this.lastActivity = Date.now();
  }

  async hasSettled(id: string, { quietMs, limitMs }: StartPatience): Promise<boolean> {
    const stats = await this.engine
      .ask((client) => client.getContainer(id).stats({ stream: false, 'one-shot': true }))
      .catch(unlessRefused);
    const now = { at: Date.now(), usedMs: (stats?.cpu_stats.cpu_usage.total_usage ?? 0) / 1e6 };
    const before = this.cpu.get(id);
    this.cpu.set(id, now);
    if (!before || now.usedMs - before.usedMs > BUSY_SHARE * (now.at - before.at)) {
      this.noteActivity();
    }
    return now.at - this.lastActivity > quietMs || now.at - this.lastStep > limitMs;
  }
}
