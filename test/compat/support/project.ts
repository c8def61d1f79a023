import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';

export const repository = join(__dirname, '..', '..', '..');
export const cli = join(repository, 'dist', 'heckler.cjs');
export const fixture = (...path) => join(__dirname, '..', 'fixtures', ...path);

const made = [];
afterAll(() => made.splice(0).map((folder) => rmSync(folder, { recursive: true, force: true })));

/** A project with Heckler installed and a note of format 1, made of these folders laid over each other. */
export function project(...folders) {
  const outer = mkdtempSync(join(tmpdir(), 'heckler-compat-'));
  made.push(outer);
  const root = join(outer, 'app');
  const filter = (path) => !['.heckler', 'heckler', 'node_modules'].includes(basename(path));
  for (const folder of folders) cpSync(folder, root, { recursive: true, filter });
  cpSync(fixture('samples/heckler/notes'), join(root, 'heckler/notes'), { recursive: true });

  mkdirSync(join(root, 'node_modules'));
  symlinkSync(repository, join(root, 'node_modules/heckler'));
  symlinkSync(join(repository, 'node_modules'), join(outer, 'node_modules'));
  return root;
}

export function start(root, ...args) {
  const outsideCi = { GITHUB_ACTIONS: '', GITHUB_STEP_SUMMARY: '' };
  const env = { ...process.env, ...outsideCi, NO_COLOR: '1' };
  return spawn(process.execPath, [cli, ...args], { cwd: root, env, stdio: 'pipe' });
}

export async function finish(child) {
  const ends = [text(child.stdout), text(child.stderr), once(child, 'exit')];
  const [stdout, stderr, [code]] = await Promise.all(ends);
  return { code, stdout, stderr };
}

/** The JSON of a command that must exit with `exitCode`. */
export async function heckler(exitCode, root, command, ...args) {
  const { code, stdout, stderr } = await finish(start(root, command, '--json', ...args));
  if (code === exitCode) return JSON.parse(stdout);
  throw new Error(`heckler ${command} exited with ${code}:\n${stderr}\n${stdout.slice(0, 4000)}`);
}

/** Where a program is missing, the suite is skipped aloud; in CI it runs and fails. */
export function describeWithPrograms(programs, title, suite) {
  const lacks = (name) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0;
  const missing = programs.filter(lacks);
  if (missing.length === 0 || process.env.CI === 'true') return describe(title, suite);
  process.stderr.write(`SKIPPED ${title}: needs ${missing.join(', ')}\n`);
  return describe.skip(title, suite);
}
