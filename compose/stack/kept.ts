import { linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, HecklerError } from '../../wire/errors';
import type { Engine } from '../engine/api';
import { containersOf, serviceOf } from '../engine/containers';
import { BUS_PASSWORD } from '../override/sidecar';
import { BUS } from '../project/layout';
import { keptName } from './names';
import { isDead } from './owner';
import { makeFolder } from './private-copy';
import { stackFolder } from './removal';

/** The owner of a stack that outlives its process, and that no later run takes for a leftover. */
export const KEPT_OWNER = 'heckler up';
export const FREE_PORTS_LABEL = 'heckler.free-ports';

/** What a kept stack was started with, and stays with. Undefined when there is none. */
export async function findKept(
  engine: Engine,
  root: string,
): Promise<{ password?: string; freePorts: boolean } | undefined> {
  const containers = await containersOf(engine, keptName(root));
  if (!containers[0]) return undefined;
  const { Env } = containers.find((container) => serviceOf(container) === BUS)?.Config ?? {};
  return {
    password: Env?.find((entry) => entry.startsWith(`${BUS_PASSWORD}=`))?.split('=')[1],
    freePorts: containers[0].Config.Labels[FREE_PORTS_LABEL] === 'true',
  };
}

/**
 * Takes the kept stack for this process, and returns how to let go. Undefined if another has it.
 *
 * proper-lockfile will not do here, as it judges a holder by the lock's age. A run that is suspended
 * with Ctrl-Z would lose its stack to another, and one that was killed would keep it for a while.
 */
export async function holdKept(
  engine: Engine,
  root: string,
  owner: string,
): Promise<(() => void) | undefined> {
  const lock = `${stackFolder(root, keptName(root))}.lock`;
  const draft = `${lock}.${process.pid}`;
  makeFolder(root, dirname(lock));
  for (;;) {
    try {
      // Linked into place, so that nobody reads a lock half written.
      writeFileSync(draft, owner);
      linkSync(draft, lock);
      return () => rmSync(lock, { force: true });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft, { force: true });
    }
    const holder = holderOf(lock);
    if (holder === undefined) continue;
    if (!(await isDead(engine, holder))) return undefined;
    if (holderOf(lock) === holder) rmSync(lock, { force: true });
  }
}

function holderOf(lock: string): string | undefined {
  try {
    return readFileSync(lock, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function keptIsBusy(): HecklerError {
  return new HecklerError(
    'stack-in-use',
    'Another Heckler command is using the kept stack.',
    'Wait for it to end, or stop it.',
  );
}
