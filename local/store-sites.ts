// The stores among a local stack's processes, and whether their data is the stack's own.
import { execFile } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../wire/errors';
import type { StoreSite } from '../wire/store-site';
import { LOOPBACK } from './ports';
import type { SupervisedService } from './service';

interface ListedProcess {
  pid: number;
  parent: number;
  program: string;
}

/** `since` is when the stack began to start, in milliseconds since 1970. */
export async function localStoreSites(
  services: SupervisedService[],
  since: number,
): Promise<StoreSite[]> {
  const processes = await listProcesses();
  return services.flatMap(({ name, pid, spec, ports }) =>
    ports.map((port) => ({
      service: name,
      port,
      address: { host: LOOPBACK, port },
      env: spec.env,
      command: spec.command,
      cwd: spec.cwd,
      clientEnvs: services.filter((other) => other.name !== name).map((other) => other.spec.env),
      programs: familyOf(pid, processes).map(({ program }) => program),
      readFile: (path) => readFile(resolve(spec.cwd, path), 'utf8'),
      // `.` is wherever the server has moved to.
      whyShared: async (paths) =>
        whyShared(
          paths?.[0] === '.' ? movedInto(familyOf(pid, processes), spec.cwd) : paths,
          since,
        ),
    })),
  );
}

/** Where there is no `ps`, no store is found, and each one that is called is listed as unread. */
async function listProcesses(): Promise<ListedProcess[]> {
  const columns = ['pid=', 'ppid=', 'comm='].flatMap((column) => ['-o', column]);
  const listing = await promisify(execFile)('ps', ['-A', ...columns]).catch(() => undefined);
  return [...(listing?.stdout ?? '').matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(
    ([, pid, parent, path = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      program: basename(path.trim()),
    }),
  );
}

function familyOf(root: number | undefined, processes: ListedProcess[]): ListedProcess[] {
  const family = processes.filter(({ pid }) => pid === root);
  for (const { pid } of family) family.push(...processes.filter(({ parent }) => parent === pid));
  return family;
}

/** Only Linux tells. */
function movedInto(family: ListedProcess[], startedIn: string): string[] {
  const links = family.map(({ pid }) => `/proc/${pid}/cwd`).filter((link) => existsSync(link));
  const folders = new Set(links.map((link) => realpathSync(link)));
  return [...folders].filter((folder) => folder !== realpathSync(startedIn));
}

function whyShared(paths: string[] | null, since: number): string | null {
  if (paths === null) return 'it does not say where its data is';
  const older = paths.find((path) => !isMadeSince(path, since));
  return older === undefined ? null : `its data in ${older} may be older than this run`;
}

function isMadeSince(path: string, since: number): boolean {
  try {
    // A store saves a file by replacing it, so only its folder's age tells.
    const real = realpathSync(path);
    const { birthtimeMs, ctimeMs } = statSync(statSync(real).isDirectory() ? real : dirname(real));
    // A file system that keeps no time of birth may give that of the last change.
    return birthtimeMs >= since && birthtimeMs < ctimeMs;
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}
