// What each local service is made of.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ServiceMakeUp } from '../wire/stack';
import type { LocalService, LocalServices } from './definition';

/** A service has its own folder, and the scripts that its command or its variables name. */
export function makeUpOf(root: string, services: LocalServices): Record<string, ServiceMakeUp> {
  const named = Object.values(services).map((service) => pathsNamedBy(root, service));
  return Object.fromEntries(
    Object.entries(services).map(([name, service], index) => {
      const others = named.filter((_, at) => at !== index).flat();
      // What lies beside a script goes with it, unless another service starts from there too.
      const withFolder = (path: string): string[] =>
        isFile(path) && dirname(path) !== root
          ? [
              path,
              ...(others.some((it) => it.startsWith(`${dirname(path)}/`)) && path.startsWith(root)
                ? []
                : [dirname(path)]),
            ]
          : [path];
      const folder = resolve(root, service.cwd ?? '.');
      const runsFrom = [folder, ...(named[index] ?? []).flatMap(withFolder)];
      const digest = createHash('sha256').update(JSON.stringify(service)).digest('hex');
      return [name, { digest, runsFrom: runsFrom.filter((it) => it !== root), builtFrom: [] }];
    }),
  );
}

/** An absolute path outside the project is a program of the machine's, or a place for data. */
function pathsNamedBy(root: string, { cwd = '.', command, env = {} }: LocalService): string[] {
  const words = [command, ...Object.values(env)].flat().flatMap((it) => it.split(/[\s=:'"]+/));
  return words
    .filter(
      (word) =>
        word !== '' && (!word.startsWith('/') || word.startsWith(`${root}/`) || SCRIPT.test(word)),
    )
    .map((word) => resolve(root, cwd, word))
    .filter((path) => statsOf(path) !== undefined);
}

const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar)$/;

const isFile = (path: string): boolean => statsOf(path)?.isFile() ?? false;

function statsOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    // Most words of a command are no paths.
    return undefined;
  }
}
