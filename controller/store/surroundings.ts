// What every execution depends on beside the project's files: variables, and Heckler's own code.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../host/package-root';
import { version } from '../../package.json';
import { fingerprint } from '../model/fingerprint';

/** They differ between terminals, shells and CI jobs, and say nothing about the app. */
const SESSION_VARIABLE = new RegExp(
  '^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TERM|TERMINFO|COLORTERM|NO_COLOR|DISPLAY|WINDOWID|STY|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|HOSTNAME|HECKLER_DEBUG|HECKLER_QUEUE_PASSWORD)$' +
    '|^(TERM_|TMUX|SSH_|XDG_SESSION|DBUS_|ITERM_|VSCODE_|GNOME_|KITTY_|WT_|GITHUB_|RUNNER_|ACTIONS_|CI_|GITLAB_|npm_)',
);

/** One digest for them all, so that no single value can be guessed from it. */
export function inheritedVariables(root: string): string {
  const variables = Object.entries(process.env)
    .filter(([name]) => !SESSION_VARIABLE.test(name))
    .map(([name, value = '']) => [name, value.replaceAll(root, '.')]);
  return fingerprint([process.version, process.platform, Object.fromEntries(variables)]);
}

/** Two builds may have one version. */
export function hecklerBuild(): string {
  const hash = createHash('sha256');
  for (const folder of ['dist', 'dist/hooks'].map((path) => join(packageRoot(), path))) {
    const programs = readdirSync(folder).filter((name) => /\.(cjs|py)$/.test(name));
    for (const name of programs.sort()) hash.update(readFileSync(join(folder, name)));
  }
  return `${version}+${hash.digest('hex').slice(0, 10)}`;
}
