// Benchmarks use this too, so it needs no Jest.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** For `describeWith`: processes are found through Linux's /proc. */
export const PROC = '/proc/self/exe';

/** The command lines of the processes that run in a folder, or beneath it. */
export function processesIn(folder) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        if (!`${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`)) return [];
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      } catch {
        // It has ended, or is another user's.
        return [];
      }
    });
}
