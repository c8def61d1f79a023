import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import type { Model, ComposeService } from './model';
import { type MountPlan, privatePlaceOf } from './private-mounts';
import { hostPath, isDatastore } from './storage';

/** Written by tools rather than by the developer. */
const PASSED_OVER = /^(\.git|\.heckler|heckler|__pycache__|\.pytest_cache)$/;
/** Too large to look into. */
const PACKAGES = /^(node_modules|\.?venv)$/;
/** A mount may be a whole disk. The shallowest entries are looked at first. */
const MOST_ENTRIES = 50_000;

/** Whether a file that the service shares with the host was changed after this time. */
export function editedSince(
  { model, mounts }: { model: Model; mounts: MountPlan },
  service: ComposeService,
  time: number,
): boolean {
  if (isDatastore(service)) return false;
  return (service.volumes ?? [])
    .flatMap((mount) => hostPath(model, mount) ?? [])
    .filter((path) => !privatePlaceOf(mounts, path))
    .some((path) => someEntry(path, (stats) => stats.isFile() && stats.ctimeMs > time));
}

/**
 * Whether anything in a mount was changed, added or removed after this time. A private version shows
 * none of that by itself, so installing a package counts too, and so does a mount too large to tell.
 */
export function changedSince(mount: string, time: number): boolean {
  let count = 0;
  return someEntry(mount, ({ ctimeMs }) => ctimeMs > time || ++count > MOST_ENTRIES);
}

function someEntry(mount: string, isWanted: (stats: Stats) => boolean): boolean {
  const paths = [mount];
  for (const path of paths) {
    try {
      const stats = lstatSync(path === mount ? realpathSync(path) : path);
      if (isWanted(stats)) return true;
      if (!stats.isDirectory() || paths.length > MOST_ENTRIES) continue;
      if (path !== mount && PACKAGES.test(basename(path))) continue;
      for (const name of readdirSync(path))
        if (!PASSED_OVER.test(name)) paths.push(join(path, name));
    } catch {
      // Gone, or the container's own and unreadable here: neither is an edit.
    }
  }
  return false;
}
