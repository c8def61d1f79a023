import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { codeOf } from '../wire/errors';

/** A daemon that left the group could hold the pipes open for ever. */
const DRAIN_LIMIT_MS = 1000;

/**
 * Each line lists the process groups that are alive. The input ends however Heckler dies, even by
 * SIGKILL, and the groups of the last line are then killed.
 */
const WATCHDOG = `
  while read -r line; do groups=$line; done
  for group in $groups; do kill -s KILL -- "-$group"; done`;

/**
 * Holds a command back until the watchdog knows of it. Through a shell, a command that cannot be found
 * also ends with code 127 and a line that says so. Services and `docker` do without, because a shell
 * drops variables such as `spring.profiles.active`.
 */
const ON_GO = ['sh', '-c', 'read -r _ && exec "$@" </dev/null', 'heckler'];

/** With the variables that each was started with. */
const liveGroups = new Map<number, NodeJS.ProcessEnv>();
let watchdog: Writable | undefined;

export interface TetheredProcess {
  child: ChildProcessByStdio<Writable | null, Readable, Readable>;
  /** Signals the process and all that it started. Does nothing once it has ended. */
  signalGroup(signal: NodeJS.Signals): void;
}

/**
 * Starts a program in a process group of its own, out of reach of the terminal's Ctrl-C. The group
 * is killed when the program exits, and when Heckler does.
 */
export function spawnTethered(
  command: string[],
  { throughShell, ...options }: { cwd?: string; env: NodeJS.ProcessEnv; throughShell?: boolean },
): TetheredProcess {
  watchdog ??= startWatchdog();
  const [program = '', ...args] = throughShell ? [...ON_GO, ...command] : command;
  const child = spawn(program, args, {
    ...options,
    detached: true,
    stdio: [throughShell ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  }) as TetheredProcess['child'];
  const group = child.pid;
  // It could not be started, which its `error` event will say.
  if (group === undefined) return { child, signalGroup: () => {} };

  liveGroups.set(group, options.env);
  tellWatchdog();
  child.stdin?.on('error', () => {}).end('\n');
  child.on('exit', () => {
    signalGroup(group, 'SIGKILL');
    liveGroups.delete(group);
    tellWatchdog();
    const giveUp = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), DRAIN_LIMIT_MS);
    child.on('close', () => clearTimeout(giveUp));
  });
  return { child, signalGroup: (signal) => signalGroup(group, signal) };
}

/** The programs that were started with this variable, and are still running. */
export const tetheredWith = (name: string, value: string): number[] =>
  [...liveGroups].flatMap(([pid, env]) => (env[name] === value ? pid : []));

function signalGroup(group: number, signal: NodeJS.Signals): void {
  if (!liveGroups.has(group)) return;
  try {
    process.kill(-group, signal);
  } catch (error) {
    // The group is empty. macOS says EPERM when only zombies are left in it.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
  }
}

function tellWatchdog(): void {
  watchdog?.write(`${[...liveGroups.keys()].join(' ')}\n`);
}

function startWatchdog(): Writable {
  const child = spawn('/bin/sh', ['-c', WATCHDOG], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // If somebody kills it, the next process gets a new one.
  const forget = (): void => void (watchdog = undefined);
  child.on('error', forget).on('exit', forget).unref();
  (child.stdin as Socket).on('error', () => {}).unref();
  return child.stdin;
}
