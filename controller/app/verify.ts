import { resolve } from 'node:path';
import type { RunHeader } from '../model/run-header';
import { shown } from '../store/files';
import { StoredRun } from '../store/runs';
import { lastRun } from './judged-runs';

/** Throws unless a run's files match its digest. With no folder, it checks the last run. */
export function verifyRun(root: string, folder?: string): { folder: string; header: RunHeader } {
  const run = folder === undefined ? lastRun(root) : StoredRun.open(resolve(folder));
  run.verify();
  return { folder: shown(run.folder), header: run.header };
}
