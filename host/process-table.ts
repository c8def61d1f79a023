// Linux's processes and their sockets, as /proc gives them.
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { readProc } from './socket-table';

/** Whether this system tells which processes another has started. */
export const listsChildren = (): boolean =>
  existsSync(`/proc/${process.pid}/task/${process.pid}/children`);

/** The process and all its descendants. */
export function familyOf(pid: number): number[] {
  const children = entriesOf(`/proc/${pid}/task`).flatMap(
    (task) => readProc(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(familyOf)];
}

/** By their inodes. */
export function socketsOf(pid: number): string[] {
  return entriesOf(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return /^socket:\[(\d+)\]$/.exec(readlinkSync(`/proc/${pid}/fd/${descriptor}`))?.[1] ?? [];
    } catch {
      return [];
    }
  });
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
