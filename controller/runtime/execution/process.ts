import { spawnTethered } from '../../../host/tether';
import type { Ran } from '../../model/recording';

/** Output past this is cut from the middle: the start and the end are what explain a failure. */
const OUTPUT_LIMIT = 256 * 1024;
const STDOUT_LIMIT = 16 * 1024 * 1024;

export interface ProcessOptions {
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
  keepStdout?: boolean;
}

/** Runs a command to its end. Nothing that it started outlives it. Rejects only on abort. */
export async function runProcess(command: string[], options: ProcessOptions): Promise<Ran> {
  options.signal.throwIfAborted();
  const { child, signalGroup } = spawnTethered(command, {
    throughShell: true,
    cwd: options.cwd,
    // Under NODE_TEST_CONTEXT, a nested `node --test` runs nothing and exits 0.
    env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...options.env },
  });
  const output = new Excerpt(OUTPUT_LIMIT);
  const stdout = new Excerpt(options.keepStdout ? STDOUT_LIMIT : 0);
  child.stdout
    .setEncoding('utf8')
    .on('data', (text: string) => [output, stdout].forEach((excerpt) => excerpt.add(text)));
  child.stderr.setEncoding('utf8').on('data', (text: string) => output.add(text));

  const kill = (): void => signalGroup('SIGKILL');
  let timedOut = false;
  const timer = setTimeout(() => ((timedOut = true), kill()), options.timeoutMs);
  options.signal.addEventListener('abort', kill);
  child.on('exit', () => clearTimeout(timer));
  child.on('error', (error) => output.add(error.message));

  const [code, signal] = await new Promise<[number | null, string | null]>((resolve) =>
    child.on('close', (...ending) => resolve(ending)),
  );
  clearTimeout(timer);
  options.signal.removeEventListener('abort', kill);
  options.signal.throwIfAborted();
  return {
    code,
    signal,
    timedOut,
    output: output.toString(),
    stdout: options.keepStdout ? stdout.toString() : '',
  };
}

/** `exited with code 2`, `timed out` */
export function endingOf({ code, signal, timedOut }: Ran): string {
  if (timedOut) return 'timed out';
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** The start and the end of a text of any length. */
class Excerpt {
  private head = '';
  private tail = '';
  private length = 0;

  constructor(private readonly limit: number) {}

  add(text: string): void {
    const half = this.limit / 2;
    const room = half - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    this.tail = this.tail.slice(Math.max(0, this.tail.length - half));
  }

  toString(): string {
    const omitted = this.length - this.head.length - this.tail.length;
    return omitted > 0
      ? `${this.head}\n[… ${omitted} characters left out …]\n${this.tail}`
      : this.head + this.tail;
  }
}
