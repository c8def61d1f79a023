import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** What stays on this machine. */
export const privateFolder = (root: string, ...parts: string[]): string =>
  join(root, '.heckler', ...parts);

/** Creates `.heckler/`, tells git to ignore it, and keeps the machine's other users out of it. */
export function createPrivateFolder(root: string): void {
  const ignore = privateFolder(root, '.gitignore');
  mkdirSync(privateFolder(root), { recursive: true, mode: 0o700 });
  const { mode, uid } = statSync(privateFolder(root));
  if (mode & 0o077 && uid === process.geteuid?.()) chmodSync(privateFolder(root), 0o700);
  // An empty one was cut short by a full disk.
  if (statSync(ignore, { throwIfNoEntry: false })?.size) return;
  writeFileSync(ignore, '*\n');
}
