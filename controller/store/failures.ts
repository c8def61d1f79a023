// Plans that failed and that nobody has decided on yet. They are replayed until they stop failing.
import { existsSync, rmSync } from 'node:fs';
import { NORMALISER_VERSION } from '../analysis/identity/name';
import { comparePlans, planId } from '../analysis/search/plan';
import { privateFolder } from '../config/folders';
import { fingerprint } from '../model/fingerprint';
import type { Invocation } from '../model/invocation';
import type { Plan } from '../model/plan';
import { filesIn, readStored, storedJson, writeWhole } from './files';

export interface Failure {
  plan: Plan;
  /** The id of the outcome that it had. */
  outcome: string;
  flaky: boolean;
  run: Invocation;
}

export interface StoredFailure extends Failure {
  file: string;
}

export function readFailures(root: string): StoredFailure[] {
  return filesIn(privateFolder(root, 'cases'), /\.json$/)
    .flatMap((file) => {
      try {
        return { ...readStored<StoredFailure>(file, ['plan', 'outcome', 'run']), file };
      } catch (error) {
        if (existsSync(file)) throw error;
        // Another run has just seen it pass.
        return [];
      }
    })
    .sort((a, b) => comparePlans(a.plan, b.plan));
}

/** Two tests may fail under the same plan. */
export const failureFile = (root: string, { plan, run }: Failure): string =>
  privateFolder(root, 'cases', `${planId(plan)}-${fingerprint(run)}.json`);

export function writeFailure(root: string, failure: Failure): void {
  writeWhole(
    failureFile(root, failure),
    storedJson({ normaliser: NORMALISER_VERSION, ...failure }),
  );
}

export function removeFailure({ file }: Pick<StoredFailure, 'file'>): void {
  rmSync(file, { force: true });
}
