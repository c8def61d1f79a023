import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** What stays on this machine. */
export const privateFolder = (root: string, ...parts: string[]): string =>
  join(root, '.heckler', ...parts);

/** Creates `.heckler/`, and tells git to ignore it. */
export function createPrivateFolder(root: string): void {
  const ignore = privateFolder(root, '.gitignore');
  // An empty one was cut short by a full disk.
  if (statSync(ignore, { throwIfNoEntry: false })?.size) return;
  mkdirSync(privateFolder(root), { recursive: true });
  writeFileSync(ignore, '*\n');
}
