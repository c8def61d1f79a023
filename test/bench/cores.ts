// The proxy under test has the first core to itself.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { Processes } from '../support/processes';

export const ON_FIRST_CORE = ['taskset', '--cpu-list', '0'];

const LAST_CORE = availableParallelism() - 1;

const moveTo = (cores: string) =>
  execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', cores, String(process.pid)]);

/** Keeps this process, and all that it starts without `ON_FIRST_CORE`, on the other cores. */
export function offFirstCore<T>(measure: (processes: Processes) => Promise<T>): Promise<T> {
  moveTo(`1-${LAST_CORE}`);
  return Processes.within(measure).finally(() => moveTo(`0-${LAST_CORE}`));
}
