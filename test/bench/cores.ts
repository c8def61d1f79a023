// The proxy under test has the first core to itself.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Processes } from '../support/processes';
import { type Figure, median } from './rounds';

export const ON_FIRST_CORE = ['taskset', '--cpu-list', '0'];

const LAST_CORE = availableParallelism() - 1;

const moveTo = (cores: string) =>
  execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', cores, String(process.pid)]);

/** Keeps this process, and all that it starts without `ON_FIRST_CORE`, on the other cores. */
export function offFirstCore<T>(measure: (processes: Processes) => Promise<T>): Promise<T> {
  moveTo(`1-${LAST_CORE}`);
  return Processes.within(measure).finally(() => moveTo(`0-${LAST_CORE}`));
}

function cpuMicroseconds({ pid }): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  // proc(5): utime and stime, in ticks of 10 ms.
  return (Number(fields[11]) + Number(fields[12])) * 10_000;
}

/** A proxy goes on compiling and collecting after its turn, on the core that the next one needs. */
async function comeToRest(child): Promise<void> {
  for (let tries = 0; tries < 100; tries++) {
    const used = cpuMicroseconds(child);
    await sleep(100);
    if (cpuMicroseconds(child) === used) return;
  }
}

/** A contender that also counts the proxy's CPU time for each request. */
export const withCpu =
  ({ child }, load) =>
  async () => {
    const before = cpuMicroseconds(child);
    const { requests, rate } = await load();
    const cpu = (cpuMicroseconds(child) - before) / requests;
    await comeToRest(child);
    return { rate, cpu };
  };

export function throughputs(results: Record<string, { rate; cpu }[]>, unit: string): Figure[] {
  return Object.entries(results).map(([measure, rounds]) => {
    const middle = (of: 'rate' | 'cpu') => median(rounds.map((round) => round[of])).toFixed(0);
    return { measure, value: `${middle('rate')} ${unit}, ${middle('cpu')} µs of CPU each` };
  });
}
