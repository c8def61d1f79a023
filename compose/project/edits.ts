import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Model, ComposeService } from './model';
import { type DataCopy, hostPath, isDatastore } from './storage';

/** Large, or written by tools rather than by the developer. */
const PASSED_OVER = /^(\.git|\.heckler|heckler|node_modules|\.?venv|__pycache__|\.pytest_cache)$/;
/** A mount may be a whole disk. The shallowest entries are looked at first. */
const MOST_ENTRIES = 50_000;

/** Whether a file that the service has through a bind mount was changed after this time. */
export function editedSince(
  { model, copies }: { model: Model; copies: DataCopy[] },
  service: ComposeService,
  time: number,
): boolean {
  if (isDatastore(service)) return false;
  return (service.volumes ?? [])
    .flatMap((mount) => hostPath(model, mount) ?? [])
    .filter((path) => !copies.some(({ source }) => source === path))
    .some((path) => holdsNewerFile(path, time));
}

function holdsNewerFile(mount: string, time: number): boolean {
  const paths = [mount];
  for (const path of paths) {
    try {
      const stats = lstatSync(path === mount ? realpathSync(path) : path);
      if (stats.isFile() && stats.ctimeMs > time) return true;
      if (!stats.isDirectory() || paths.length > MOST_ENTRIES) continue;
      for (const name of readdirSync(path))
        if (!PASSED_OVER.test(name)) paths.push(join(path, name));
    } catch {
      // Gone, or the container's own and unreadable here: neither is an edit.
    }
  }
  return false;
}
