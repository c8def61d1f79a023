import { type Engine, unlessRefused } from '../engine/api';

/** A service that uses more of a core than this is still starting. */
const BUSY_SHARE = 0.04;

export interface StartPatience {
  /** How long the whole stack must have done nothing. */
  quietMs: number;
  /** Since the last step forward, for a service that is never quiet. */
  limitMs: number;
  /** Whether waiting for a core or a disk counts as work. It is costly to find out. */
  allowsForLoad?: boolean;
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

  async hasSettled(id: string, patience: StartPatience): Promise<boolean> {
    const { quietMs, limitMs, allowsForLoad } = patience;
    const stats = await this.engine
      .ask((client) => client.getContainer(id).stats({ stream: false, 'one-shot': true }))
      .catch(unlessRefused);
    const now = { at: Date.now(), usedMs: (stats?.cpu_stats.cpu_usage.total_usage ?? 0) / 1e6 };
    const before = this.cpu.get(id);
    this.cpu.set(id, now);
    const isBusy = !before || now.usedMs - before.usedMs > BUSY_SHARE * (now.at - before.at);
    if (isBusy || (allowsForLoad && (await this.isKeptWaiting(id)))) this.noteActivity();
    return now.at - this.lastActivity > quietMs || now.at - this.lastStep > limitMs;
  }

  /** On a crowded machine, a service that works as hard as it may still uses little of a core. */
  private async isKeptWaiting(id: string): Promise<boolean> {
    const threads = await this.engine
      .ask<{ Processes: string[][] | null }>((client) =>
        client.getContainer(id).top({ ps_args: '-eLo pid,stat' }),
      )
      .catch(unlessRefused);
    // R is ready to run, and D waits for a disk.
    return threads?.Processes?.some(([, state = '']) => /^[RD]/.test(state)) ?? false;
  }
}
