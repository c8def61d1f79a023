// Finds the bundles that a service gets from the host: in bind mounts, secrets and configs.
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import { mayBeBundle } from '../../../trust/bundle';
import type { ComposeService, Model } from '../../project/model';
import { hostPath } from '../../project/storage';

/** A mounted source tree can be huge, and its certificates are seldom deep. */
const MOST_FOLDERS = 1000;
const LARGEST_SCRIPT = 64 * 1024;
const SKIPPED = /^(node_modules|__pycache__|\.(?!venv$|certs?$|ssl$).*)$/;

/** What covers a path of the image. It has no source if that is not on the host. */
export interface Cover {
  source?: string;
  target: string;
  writable: boolean;
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(`${folder.replace(/\/$/, '')}/`);

/** The innermost first. */
export function coversOf(model: Model, service: ComposeService): Cover[] {
  const granted = (kind: 'secrets' | 'configs', folder: string): Cover[] =>
    (service[kind] ?? []).map(({ source, target = source }) => ({
      source: model[kind]?.[source]?.file,
      target: posix.resolve(folder, target),
      writable: false,
    }));
  const mounts = (service.volumes ?? []).map((mount) => ({
    source: hostPath(model, mount),
    target: mount.target,
    writable: !mount.read_only,
  }));
  const all = [...mounts, ...granted('secrets', '/run/secrets'), ...granted('configs', '/')];
  return all.sort((a, b) => b.target.length - a.target.length);
}

export const coverOver = (covers: Cover[], path: string): Cover | undefined =>
  covers.find(({ target }) => isWithin(path, target));

/** Where on the host the file is that the service sees at this path, if it is there. */
export function sourceOf(covers: Cover[], path: string): string | undefined {
  const cover = coverOver(covers, path);
  return cover?.source && join(cover.source, posix.relative(cover.target, path));
}

/** The text of a small file that the service gets from the host. Empty for any other path. */
export function mountedText(covers: Cover[], path: string): string {
  try {
    const source = sourceOf(covers, path) ?? '';
    const stats = statSync(source);
    return stats.isFile() && stats.size < LARGEST_SCRIPT ? readFileSync(source, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The paths, as the service sees them, of the mounted files that may be bundles. */
export function mountedCandidates(covers: Cover[]): string[] {
  return covers.flatMap(({ source, target }) => {
    if (!source || source === sep) return [];
    if (!isFolder(source)) return [target];
    return candidatesUnder(source).map((path) =>
      posix.join(target, ...relative(source, path).split(sep)),
    );
  });
}

function candidatesUnder(top: string): string[] {
  const folders = [top];
  const found = [];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isFile() && mayBeBundle(path)) found.push(path);
      const isWanted = entry.isDirectory() && !SKIPPED.test(entry.name);
      if (isWanted && folders.length < MOST_FOLDERS) folders.push(path);
    }
  }
  return found;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** A folder may belong to a container's user. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
