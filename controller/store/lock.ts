import { codeOf } from '../../wire/errors';
import { writing } from './files';

/** An edit takes milliseconds, so a lock this old was left by a process that died. */
const ABANDONED_AFTER_MS = 10_000;
/** A lock whose time lies in the future never looks old. */
const WAIT_LIMIT_MS = 3 * ABANDONED_AFTER_MS;
const RETRY_MS = 10;

/** Keeps two commands that read, change and write one file from losing each other's change. */
export function whileLocked(file: string, edit: () => void): void {
  let release = (): void => {};
  writing(file, () => (release = waitForLock(file)));
  try {
    edit();
  } finally {
    release();
  }
}

/** The library retries only in its asynchronous form. */
function waitForLock(file: string): () => void {
  // Few commands edit a file, and loading this takes 15 ms and hooks the process's exit.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { lockSync } = require('proper-lockfile') as typeof import('proper-lockfile');
  const deadline = Date.now() + WAIT_LIMIT_MS;
  for (;;) {
    try {
      return lockSync(file, { stale: ABANDONED_AFTER_MS, realpath: false });
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
      if (Date.now() > deadline) throw new Error(`${file}.lock is in the way.`, { cause: error });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
}
