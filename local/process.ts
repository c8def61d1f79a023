import { spawnTethered, type TetheredProcess } from '../host/tether';
import { messageOf } from '../wire/errors';
import { lastLines } from '../wire/last-lines';
import { isKillCode } from '../wire/stack';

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
  /** See `Crash.killed`. */
  killed: boolean;
}

/** A service's process, in a group of its own so that whatever it starts ends with it. */
export class ServiceProcess {
  exit: Exit | null = null;
  readonly pid: number | undefined;
  private output = '';
  private readonly signalGroup: TetheredProcess['signalGroup'];
  private readonly ended: Promise<void>;

  constructor({ command, cwd, env }: ProcessSpec) {
    const { child, signalGroup } = spawnTethered(command, { cwd, env });
    this.pid = child.pid;
    this.signalGroup = signalGroup;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.output = (this.output + text).slice(-LOG_CHARACTERS);
      });
    }

    child.on('error', (error) => {
      this.exit = {
        reason: `could not be started (${messageOf(error)})`,
        clean: false,
        killed: false,
      };
    });
    child.on('exit', (code, signal) => {
      const reason = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      const killed = signal === 'SIGKILL' || signal === 'SIGTERM' || isKillCode(code);
      this.exit = { reason, clean: code === 0, killed };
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
    this.signalGroup('SIGCONT');
  }

  kill(): Promise<void> {
    this.signalGroup('SIGKILL');
    return this.ended;
  }

  /** Resolves once the process has ended and its log is complete. */
  async stop(): Promise<void> {
    if (this.exit) return this.ended;
    this.signalGroup('SIGTERM');
    const insist = setTimeout(() => this.signalGroup('SIGKILL'), GRACE_MS);
    await this.ended;
    clearTimeout(insist);
  }
}
