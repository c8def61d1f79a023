import { spawn, type ChildProcess } from 'node:child_process';
import { messageOf } from '../wire/errors';
import { lastLines } from '../wire/last-lines';

const LOG_CHARACTERS = 16 * 1024;
const LOG_LINES = 50;
const GRACE_MS = 2000;

export interface ProcessSpec {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  /** Completes "the service ...". */
  reason: string;
  clean: boolean;
}

/** A service's process, in a group of its own so that whatever it starts ends with it. */
export class ServiceProcess {
  exit: Exit | null = null;
  private output = '';
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;

  constructor({ command, cwd, env }: ProcessSpec) {
    const [program = '', ...args] = command;
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child = child;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.output = (this.output + text).slice(-LOG_CHARACTERS);
      });
    }

    const watchdog = child.pid === undefined ? null : startWatchdog(child.pid);
    child.on('error', (error) => {
      this.exit = { reason: `could not be started (${messageOf(error)})`, clean: false };
    });
    child.on('exit', (code, signal) => {
      const reason = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      this.exit = { reason, clean: code === 0 };
      this.signalGroup('SIGKILL');
      watchdog?.kill('SIGKILL');
      // A daemon that left the group could hold the pipes open for ever.
      setTimeout(
        () => [child.stdout, child.stderr].map((pipe) => pipe.destroy()),
        GRACE_MS,
      ).unref();
    });
    this.ended = new Promise((resolve) => child.on('close', () => resolve()));
  }

  get log(): string {
    return lastLines(this.output, LOG_LINES);
  }

  clearLog(): void {
    this.output = '';
  }

  resume(): void {
    if (!this.exit) this.signalGroup('SIGCONT');
  }

  /** Resolves once the process has ended and its log is complete. */
  async stop(): Promise<void> {
    if (this.exit) return this.ended;
    this.signalGroup('SIGTERM');
    const insist = setTimeout(() => this.signalGroup('SIGKILL'), GRACE_MS);
    await this.ended;
    clearTimeout(insist);
  }

  private signalGroup(signal: NodeJS.Signals): void {
    try {
      if (this.child.pid !== undefined) process.kill(-this.child.pid, signal);
    } catch {
      // The group is already empty.
    }
  }
}

/** Kills the group when its standard input closes, which happens however Heckler dies. */
function startWatchdog(group: number): ChildProcess {
  return spawn('/bin/sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(group)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
}
