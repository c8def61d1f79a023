// Another stack starts only when the cores, the memory and the remaining plans will repay it.
import { availableParallelism, freemem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Stack } from '../../../wire/stack';
import { busyCoresFromNow, USABLE_SHARE } from '../execution/cores';

export const MOST_AUTO_WORKERS = Math.min(4 * availableParallelism(), 16);

const LOOK_MS = 1000;
const SPARE_BYTES = 2 ** 30;
/** These start before any plan is known, and a small search pays for their removal. */
const MOST_DURING_WATCH = 2;
const SHORTEST_WATCH_MS = 5000;
const MOST_OF_A_START = 2 / 3;

export interface Outlook {
  workers: number;
  /** For one stack. */
  remainingMs: number;
  /** Until a new stack has started and passed the healthy test. */
  startMs: number;
  cores: number;
  busyCores: number;
}

export function repaysAnother(outlook: Outlook): boolean {
  const { workers, remainingMs, startMs, cores, busyCores } = outlook;
  const hasRoom = (busyCores * (workers + 1)) / workers <= USABLE_SHARE * cores;
  const leftOnceReadyMs = remainingMs / workers - startMs;
  const savedMs = leftOnceReadyMs / (workers + 1);
  // Starting and removing it takes time from the others.
  return hasRoom && savedMs > startMs / 2;
}

/** Decides when to add a stack, going by what the first one cost. Make it just before that starts. */
export class Growth {
  private readonly startedAt = performance.now();
  private readonly bytesBefore = availableBytes();
  private startMs = 0;
  /** Absent for local processes, which the user has asked for. */
  private stackBytes?: number;
  private busyInSearch?: () => number;

  noteFirstStack({ kind, buildMs = 0 }: Stack): void {
    this.startMs = performance.now() - this.startedAt - buildMs;
    if (kind === 'compose') this.stackBytes = Math.max(0, this.bytesBefore - availableBytes());
  }

  /** Whether a stack that starts now would have the cores for most of its start. Rejects on abort. */
  async fitsInWatch(workers: number, endsAt: number, signal: AbortSignal): Promise<boolean> {
    const busyCores = busyCoresFromNow();
    await sleep(LOOK_MS, undefined, { signal });
    const isIdle = busyCores() < availableParallelism() / 2;
    const leftMs = endsAt - performance.now();
    const hasTime = leftMs >= Math.max(SHORTEST_WATCH_MS, this.startMs * MOST_OF_A_START);
    return workers <= MOST_DURING_WATCH && isIdle && hasTime && this.hasMemory();
  }

  /** Resolves once another worker is worth starting. Rejects on abort. */
  async untilAnotherRepays(
    { workers, warmUpMs }: { workers: number; warmUpMs: number },
    remainingMs: () => number,
    signal: AbortSignal,
  ): Promise<void> {
    const [cores, startMs] = [availableParallelism(), this.startMs + warmUpMs];
    // One long hold says nothing of the plans around it, and an earlier lull nothing of the latest stack.
    const [inSearch, sinceLast] = [(this.busyInSearch ??= busyCoresFromNow()), busyCoresFromNow()];
    // The dearer a stack is, the longer the look that it deserves.
    for (let lookMs = Math.max(2 * LOOK_MS, startMs / 2); ; lookMs = 2 * LOOK_MS) {
      await sleep(lookMs, undefined, { signal });
      const busyCores = Math.max(inSearch(), sinceLast());
      const load = { cores, busyCores, remainingMs: remainingMs() };
      if (repaysAnother({ workers, startMs, ...load }) && this.hasMemory()) return;
    }
  }

  /** A stack grows once it is used, and the tests need room too. */
  private hasMemory(): boolean {
    return this.stackBytes === undefined || availableBytes() > 2 * this.stackBytes + SPARE_BYTES;
  }
}

/** Within the limit of the container that Heckler runs in, where Node knows that. */
const availableBytes = (): number => process.availableMemory?.() ?? freemem();
