// Plans that failed and that nobody has decided on yet. They are replayed until they stop failing.
import { existsSync, rmSync } from 'node:fs';
import { NORMALISER_VERSION } from '../analysis/identity/name';
import { comparePlans, planId } from '../analysis/search/plan';
import { privateFolder } from '../config/folders';
import type { Format } from '../model/format';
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

const fileOf = (root: string, id: string): string => privateFolder(root, 'cases', `${id}.json`);

export function readFailures(root: string): Failure[] {
  return filesIn(privateFolder(root, 'cases'), /\.json$/)
    .flatMap((file) => {
      try {
        return readStored<Failure>(file, ['plan', 'outcome', 'run']);
      } catch (error) {
        if (existsSync(file)) throw error;
        // Another run has just seen it pass.
        return [];
      }
    })
    .sort((a, b) => comparePlans(a.plan, b.plan));
}

export function writeFailure(root: string, format: Format, failure: Failure): void {
  writeWhole(
    fileOf(root, planId(failure.plan)),
    storedJson(format, { normaliser: NORMALISER_VERSION, ...failure }),
  );
}

export function removeFailure(root: string, id: string): void {
  rmSync(fileOf(root, id), { force: true });
}
