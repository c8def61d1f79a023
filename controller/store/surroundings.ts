// What an execution depends on beside the project's own files: the stack's folders, and variables.
import { createHash, randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Config } from '../config/schema';
import { canonical } from '../model/fingerprint';
import { isNeverSource, ownOutputs } from './provenance';

/** Past this, files count by their size and time. */
const MOST_BYTES_READ = 32 * 1024 * 1024;
/** Past this, nothing can be said to be unchanged. */
const MOST_ENTRIES = 50_000;

/** They differ between terminals, shells and CI jobs, and say nothing about the app. */
const SESSION_VARIABLE = new RegExp(
  '^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|COLORTERM|NO_COLOR|DISPLAY|WINDOWID|STY|INVOCATION_ID|JOURNAL_STREAM|HOSTNAME|HECKLER_DEBUG|HECKLER_QUEUE_PASSWORD)$' +
    '|^(TERM|TMUX|SSH_|XDG_SESSION|DBUS_|ITERM_|VSCODE_|GNOME_|KITTY_|WT_|GITHUB_|RUNNER_|ACTIONS_|CI_|npm_)',
);

/** A digest. Files written since `startedAt` are the run's own output, and do not count. */
export function surroundingsOf(
  root: string,
  config: Config,
  paths: string[],
  startedAt: string,
): string {
  const variables = Object.entries(process.env).filter(([name]) => !SESSION_VARIABLE.test(name));
  const hash = createHash('sha256').update(canonical(Object.fromEntries(variables)));
  const skipped = ownOutputs(root, config);
  const started = Date.parse(startedAt);
  let bytes = 0;
  let entries = 0;

  const addFile = (file: string, { size, mtimeMs }: Stats): void => {
    if (size === 0 || (mtimeMs >= started && mtimeMs <= Date.now())) return;
    const isRead = bytes + size <= MOST_BYTES_READ;
    if (isRead) bytes += size;
    hash.update(`\0${relative(root, file)}\0`);
    hash.update(isRead ? readFileSync(file) : `${size} ${mtimeMs}`);
  };
  const add = (path: string): void => {
    if (++entries > MOST_ENTRIES || skipped.includes(path) || isNeverSource(path)) return;
    try {
      const stats = lstatSync(path);
      if (stats.isFile()) addFile(path, stats);
      if (stats.isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
    } catch {
      // It has gone, or it belongs to a container's user.
    }
  };
  for (const path of [...new Set(paths.map((one) => followed(resolve(root, one))))].sort())
    add(path);
  return entries > MOST_ENTRIES ? randomUUID() : hash.digest('hex');
}

function followed(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
