import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Engine } from '../engine/api';
import { inspect, type Container } from '../engine/containers';

export const OWNER_LABEL = 'heckler.owner';
/** Says the same of a stack's folder, which another project's run would not find. */
export const OWNER_FILE = 'owner';

/** The process that a stack belongs to. */
interface Owner {
  /** Where `pid` means something. */
  host: string;
  pid: number;
  /** Tells it from a later process with the same pid. */
  started?: string;
  /** The container that it runs in, if that is on the same engine. */
  container?: string;
}

const hasProc = existsSync('/proc/self/stat');

export function thisHost(): string {
  return hasProc ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}` : hostname();
}

function startOf(pid: number): string | undefined {
  try {
    if (!hasProc) {
      const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
      return execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], { env }).toString();
    }
    // proc(5): the state is the first field after the name, and the start time the twentieth.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

/** The container of this engine in which Heckler itself runs, if any. */
export async function ownContainer(engine: Engine): Promise<Container | undefined> {
  const mounts = hasProc ? readFileSync('/proc/self/mountinfo', 'utf8') : '';
  const id = /\/([0-9a-f]{64})\/hostname \/etc\/hostname /.exec(mounts)?.[1];
  return id === undefined ? undefined : inspect(engine, id);
}

/** This process, as a label's value. */
export function thisOwner(container?: Container): string {
  const { pid } = process;
  const owner: Owner = { host: thisHost(), pid, started: startOf(pid), container: container?.Id };
  return JSON.stringify(owner);
}

/** True only when that is certain: an owner that we cannot see may be alive. */
export async function isDead(engine: Engine, label: string): Promise<boolean> {
  let owner: Owner;
  try {
    owner = JSON.parse(label) as Owner;
  } catch {
    return false;
  }
  if (owner.host === thisHost()) return startOf(owner.pid) !== owner.started;
  if (!owner.container) return false;
  const status = (await inspect(engine, owner.container))?.State.Status;
  return status !== 'running' && status !== 'paused';
}
