import { spawnSync } from 'node:child_process';
import { createHash, type Hash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { version } from '../../package.json';
import { commandText } from '../config/command';
import type { Config, UserCommand } from '../config/schema';
import { redactorFor, withoutSecretVariables } from '../config/secrets';
import { fingerprint } from '../model/fingerprint';
import type { Provenance } from '../model/provenance';
import { isCopiedRun, readableRuns } from './runs';

/** A larger file counts by its size and time, not its content. */
const LARGEST_HASHED = 8 * 1024 * 1024;
const NEVER_SOURCE = new Set([
  'node_modules',
  '.git',
  '.heckler',
  '.venv',
  '__pycache__',
  '.pytest_cache',
]);

export function provenanceOf(root: string, config: Config, mode: Provenance['mode']): Provenance {
  const commit = commitOf(root);
  return {
    version,
    commit,
    dirty: commit === null ? null : git(root, 'status', '--porcelain') !== '',
    ...optionsShown(config),
    mode,
    startedAt: new Date().toISOString(),
  };
}

/** Without the secrets that are known so far. */
export function optionsShown(config: Config): Pick<Provenance, 'testCommand' | 'config'> {
  const redactor = redactorFor(config);
  const test = redactor.value(config.test ?? `the ${config.testService} service`) as UserCommand;
  return {
    testCommand: commandText(test),
    config: redactor.value({
      ...config,
      lacks: undefined,
      local: withoutSecretVariables(config.local),
      redact: config.redact.map(() => 'a pattern'),
    }) as Provenance['config'],
  };
}

/** Changes when the app or the test does. Decisions and Heckler's own outputs do not count. */
export function sourceOf(root: string, config: Config): string {
  const skipped = ownOutputs(root, config);
  const hash = createHash('sha256');
  if (!inRepository(root)) return hashTree(hash, root, '.', skipped).digest('hex');

  const paths = ['--', ':/', ':!heckler'];
  hash.update(git(root, 'ls-files', '--stage', ...paths) ?? '');
  for (const file of git(
    root,
    'ls-files',
    '-z',
    '--modified',
    '--others',
    '--exclude-standard',
    ...paths,
  )?.split('\0') ?? []) {
    if (file !== '') hashTree(hash, root, file, skipped);
  }
  return hash.digest('hex');
}

/** The same in two checkouts of the same code. Untracked files count only outside a repository. */
export function revisionOf(root: string, config: Config): string {
  const commit = commitOf(root);
  if (commit === null) return sourceOf(root, config).slice(0, 12);
  const changes = git(root, 'diff', 'HEAD', '--', ':/', ':!heckler');
  return commit.slice(0, 12) + (changes ? `+${fingerprint(changes)}` : '');
}

/** Those of the whole repository that git does not ignore. Undefined outside one. */
export function repositoryFiles(root: string): { tracked: string[]; others: string[] } | undefined {
  const list = (...options: string[]): string[] =>
    (git(root, 'ls-files', '-z', ...options, '--', ':/') ?? '')
      .split('\0')
      .filter((file) => file !== '' && !file.split('/').some((name) => NEVER_SOURCE.has(name)))
      .map((file) => resolve(root, file));
  return inRepository(root)
    ? { tracked: list('--cached'), others: list('--others', '--exclude-standard') }
    : undefined;
}

export const commitOf = (root: string): string | null =>
  inRepository(root) ? git(root, 'rev-parse', 'HEAD') : null;

/** What Heckler writes in a project, in this run or an earlier one. */
export function ownOutputs(root: string, config: Config): string[] {
  const earlier = readableRuns(root).map(({ header }) => header);
  return [config, ...earlier.map(({ provenance }) => provenance.config)]
    .flatMap(({ junit, markdown, out }) => ['heckler', junit, markdown, out])
    .concat(earlier.flatMap(({ remembered }) => remembered?.printedTo ?? []))
    .flatMap((path) => (typeof path === 'string' ? resolve(root, path) : []));
}

export const isNeverSource = (path: string): boolean =>
  NEVER_SOURCE.has(basename(path)) || isCopiedRun(path);

/** Who is deciding, when they have not said. */
export function currentUser(root: string): string {
  try {
    return git(root, 'config', 'user.name') || userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return 'unknown';
  }
}

function hashTree(hash: Hash, root: string, path: string, skipped: string[]): Hash {
  const file = resolve(root, path);
  if (skipped.some((other) => file === other || file.startsWith(`${other}/`))) return hash;
  try {
    const stats = lstatSync(file);
    if (stats.isFile())
      hash
        .update(`\0${path}\0`)
        .update(
          stats.size > LARGEST_HASHED ? `${stats.size} ${stats.mtimeMs}` : readFileSync(file),
        );
    for (const name of stats.isDirectory() ? readdirSync(file).sort() : []) {
      if (!isNeverSource(join(file, name))) hashTree(hash, root, join(path, name), skipped);
    }
  } catch {
    // Deleted, or owned by a container's user.
    hash.update(`\0${path}\0unreadable`);
  }
  return hash;
}

const inRepository = (root: string): boolean =>
  git(root, 'rev-parse', '--is-inside-work-tree') === 'true' &&
  git(root, 'check-ignore', '.') === null;

function git(cwd: string, ...args: string[]): string | null {
  const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return status === 0 ? stdout.trim() : null;
}
