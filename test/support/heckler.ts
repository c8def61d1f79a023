import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

export const repository = join(__dirname, '..', '..');
export const cli = join(repository, 'dist', 'heckler.cjs');

const scratches = [];
// Benchmarks use this file too, without Jest.
const atEnd = globalThis.afterAll ?? ((cleanUp) => process.once('exit', cleanUp));
atEnd(() => scratches.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** An empty folder that is removed after the suite. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'heckler-test-'));
  scratches.push(folder);
  return folder;
}

/** A copy of a folder of this repository, in which `heckler` and its packages resolve. */
export function copyProject(path) {
  const outer = scratch();
  symlinkSync(join(repository, 'node_modules'), join(outer, 'node_modules'));
  const project = join(outer, basename(path));
  cpSync(join(repository, path), project, {
    recursive: true,
    filter: (source) => !['.heckler', 'node_modules'].includes(basename(source)),
  });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(repository, join(project, 'node_modules', 'heckler'));
  return project;
}

/** Starts the real CLI. `done` resolves with its exit code, its output, and that output as JSON. */
export function startHeckler(
  cwd,
  args,
  { env = {}, input = '', cli: program = cli, node = process.execPath } = {},
) {
  const child = spawn(node, [program, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', GITHUB_ACTIONS: '', GITHUB_STEP_SUMMARY: '', ...env },
  });
  child.stdin.end(input);
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const done = new Promise((resolve) =>
    child.on('close', (code) =>
      resolve({
        code,
        ...output,
        json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
      }),
    ),
  );
  return { child, output, done };
}

export const heckler = (cwd, args, options) => startHeckler(cwd, args, options).done;

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(condition, what = String(condition), limitMs = 90_000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline;) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  throw new Error(`Gave up waiting for ${what}`);
}
