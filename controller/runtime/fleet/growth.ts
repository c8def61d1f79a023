// `--workers auto`: another stack starts only when the cores and the remaining plans will repay it.
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

export const MOST_AUTO_WORKERS = Math.min(4 * availableParallelism(), 16);

const WATCH_MS = 1000;
/** Work comes in bursts, so stacks slow each other well before the cores are full. */
const USABLE_SHARE = 0.8;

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

/** Resolves once another worker is worth starting. Rejects on abort. */
export async function untilAnotherRepays(
  { workers, startMs }: Pick<Outlook, 'workers' | 'startMs'>,
  remainingMs: () => number,
  signal: AbortSignal,
): Promise<void> {
  const cores = availableParallelism();
  for (;;) {
    const before = busyMs();
    const from = performance.now();
    await sleep(WATCH_MS, undefined, { signal });
    const busyCores = (busyMs() - before) / (performance.now() - from);
    if (repaysAnother({ workers, startMs, cores, busyCores, remainingMs: remainingMs() })) return;
  }
}

/** Of the whole machine, because a stack's containers are no children of this process. */
export function busyMs(): number {
  return cpus().reduce(
    (sum, { times: { user, nice, sys, irq } }) => sum + user + nice + sys + irq,
    0,
  );
}
