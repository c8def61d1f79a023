import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { stableName } from '../../compose/stack/names';
import { freePort as freePortNumber } from '../../local/ports';
import { copyProject, heckler, scratch } from './heckler';

export const uniqueName = (kind) => `${kind}-${randomBytes(4).toString('hex')}`;

/** Runs `docker`, and gives what it printed. */
export async function docker(args, { cwd = undefined, env = {} } = {}) {
  const options = { cwd, env: { ...process.env, ...env } };
  return (await promisify(execFile)('docker', args, options)).stdout.trim();
}

/** As text, since it goes into variables and is compared with output. */
export const freePort = async () => String(await freePortNumber());

/** A project of these files, in a folder with a name of its own. */
export function projectOf(files) {
  const root = join(scratch(), uniqueName('app'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** A copy of a fixture, in a folder with a name of its own that has a space in it. */
export function composeFixture(name) {
  const copy = copyProject(`test/fixtures/compose/${name}`);
  const root = join(dirname(copy), uniqueName('my app'));
  renameSync(copy, root);
  return root;
}

/** The containers, networks and volumes of Heckler's stacks for the project in this folder. */
export async function leftovers(root) {
  const prefix = stableName(root).replace(/\w+$/, '');
  const lists = await Promise.all([
    docker(['ps', '--all', '--format', '{{.Names}}']),
    docker(['network', 'ls', '--format', '{{.Name}}']),
    docker(['volume', 'ls', '--format', '{{.Name}}']),
  ]);
  return lists.flatMap((list) => list.split('\n')).filter((name) => name.startsWith(prefix));
}

/** The calls of an execution, as `from → to operation`. */
export const callsOf = ({ calls }) =>
  calls.map((call) => `${call.from} → ${call.to} ${call.operation}`);

export const composeOptions = (root, overrides = {}) => ({
  ...{ root, files: [], profiles: [], envFiles: [], recreate: [] },
  ...{ freePorts: true, blockOutside: false, freshStack: false, reuseKept: false },
  allowExternalVolumes: false,
  startTimeoutMs: 120_000,
  signal: new AbortController().signal,
  progress: () => {},
  ...overrides,
});

/** Runs the real CLI for one JSON document, with no wait for background calls. */
export async function runJson(root, flags, command, env = {}) {
  const { json, ...rest } = await heckler(root, runArguments(flags, command), { env });
  return { ...json, ...rest };
}

export const runArguments = (flags, command) => [
  ...['run', '--json', '--no-resume', '--idle', '0s', ...flags],
  ...(command.length > 0 ? ['--', ...command] : []),
];
