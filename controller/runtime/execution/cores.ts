// How busy the whole machine is, because a stack's containers are no children of this process.
import { availableParallelism, cpus } from 'node:os';

/** Work comes in bursts, so stacks slow each other well before the cores are full. */
export const USABLE_SHARE = 0.8;

const READING_MS = 400;

export function busyMs(): number {
  return cpus().reduce(
    (sum, { times: { user, nice, sys, irq } }) => sum + user + nice + sys + irq,
    0,
  );
}

export function busyCoresFromNow(): () => number {
  const [before, from] = [busyMs(), performance.now()];
  return () => (busyMs() - before) / (performance.now() - from);
}

/** Says yes at most once for each reading, since what it lets in shows only in the next. */
export function spareCoreGauge(): () => boolean {
  let [busyCores, since] = [busyCoresFromNow(), performance.now()];
  return () => {
    const age = performance.now() - since;
    if (age < READING_MS) return false;
    const hasRoom = age < 2 * READING_MS && busyCores() < USABLE_SHARE * availableParallelism();
    [busyCores, since] = [busyCoresFromNow(), performance.now()];
    return hasRoom;
  };
}
