import { readFileSync } from 'node:fs';

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, a killed one stays a zombie.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
