import { setTimeout as sleep } from 'node:timers/promises';
import { HecklerError } from '../wire/errors';
import type { Crash, StackOptions } from '../wire/stack';
import { isListening } from './ports';
import { ServiceProcess, type ProcessSpec } from './process';

const POLL_MS = 20;

/** One service of a local stack, across restarts of its process. */
export class SupervisedService {
  private process: ServiceProcess | null = null;
  /** What processes that were killed had written. */
  private earlierLog = '';

  constructor(
    readonly name: string,
    readonly dependsOn: string[],
    readonly spec: ProcessSpec,
    /** Where the process must listen. */
    readonly ports: number[],
  ) {}

  /** A service with no port may be a job, which is done when it exits cleanly. */
  get crash(): Crash | null {
    const exit = this.process?.exit;
    if (!exit || (exit.clean && this.ports.length === 0)) return null;
    return { service: this.name, reason: exit.reason, killed: exit.killed };
  }

  get pid(): number | undefined {
    return this.process?.pid;
  }

  get log(): string {
    return [this.earlierLog, this.process?.log].filter(Boolean).join('\n');
  }

  get isRunning(): boolean {
    return this.process?.exit === null;
  }

  clearLog(): void {
    this.earlierLog = '';
    this.process?.clearLog();
  }

  resume(): void {
    this.process?.resume();
  }

  /** Starts a new process, and waits until each of its ports accepts a connection. */
  async start({ signal, startTimeoutMs }: StackOptions): Promise<void> {
    signal.throwIfAborted();
    this.process = new ServiceProcess(this.spec);
    const deadline = Date.now() + startTimeoutMs;
    for (const port of this.ports) {
      while (!(await isListening(port))) {
        const { crash } = this;
        if (crash) {
          await this.stop();
          throw new HecklerError(
            'service-exited',
            `The service ${this.name} ${crash.reason} before it was ready.`,
            'Check its `command` under `local:` in heckler.yaml, and that the app is built.',
            this.log,
          );
        }
        if (Date.now() > deadline) {
          throw new HecklerError(
            'service-not-ready',
            `The service ${this.name} was not listening after ${startTimeoutMs / 1000} s.`,
            'Make it listen on 127.0.0.1 at $PORT, or raise --start-timeout.',
            this.log,
          );
        }
        await sleep(POLL_MS);
        signal.throwIfAborted();
      }
    }
  }

  /** Leaves no `crash` behind. */
  async kill(): Promise<void> {
    await this.process?.kill();
    this.earlierLog = this.log;
    this.process = null;
  }

  async stop(): Promise<void> {
    await this.process?.stop();
  }
}
