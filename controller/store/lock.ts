import { mkdirSync, rmSync, statSync } from 'node:fs';
import { codeOf } from '../../wire/errors';
import { writing } from './files';

/** An edit takes milliseconds, so a lock this old was left by a process that died. */
const ABANDONED_AFTER_MS = 10_000;
const RETRY_MS = 10;

/** Keeps two commands that read, change and write one file from losing each other's change. */
export function whileLocked(file: string, edit: () => void): void {
  const lock = `${file}.lock`;
  writing(file, () => {
    while (!take(lock)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  });
  try {
    edit();
  } finally {
    release(lock);
  }
}

const release = (lock: string): void => rmSync(lock, { recursive: true, force: true });

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (takenAt && Math.abs(Date.now() - takenAt) > ABANDONED_AFTER_MS) release(lock);
    return false;
  }
}
