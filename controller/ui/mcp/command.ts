import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { HecklerError } from '../../../wire/errors';

const LINES_KEPT = 20;

export interface CliCommand {
  name: string;
  /** By flag, without its dashes. An undefined one is left out. */
  options?: Record<string, string | number | string[] | undefined>;
  operands?: string[];
}

/** Runs this same CLI as a child, and returns the JSON that it prints. An abort is a Ctrl-C. */
export async function runCommand(
  root: string,
  command: CliCommand,
  signal: AbortSignal,
  onProgress: (line: string) => void,
): Promise<Record<string, unknown>> {
  signal.throwIfAborted();
  const child = spawn(process.execPath, [...process.argv.slice(1, 2), ...argumentsOf(command)], {
    cwd: root,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  signal.addEventListener('abort', () => child.kill('SIGINT'));
  let lastLines: string[] = [];
  createInterface(child.stderr).on('line', (line) => {
    lastLines = [...lastLines, line].slice(-LINES_KEPT);
    onProgress(line);
  });

  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  try {
    return JSON.parse(output) as Record<string, unknown>;
  } catch {
    throw new HecklerError(
      'no-answer',
      `heckler ${command.name} ended with ${child.signalCode ?? `code ${child.exitCode}`} and no result.`,
      'Its last output is in "detail".',
      lastLines.join('\n'),
    );
  }
}

// With "=" and "--", no value can be taken for an option.
function argumentsOf({ name, options = {}, operands = [] }: CliCommand): string[] {
  const flags = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([flag, value]) => `--${flag}=${String(value)}`);
  return [name, '--json', ...flags, ...(operands.length > 0 ? ['--', ...operands] : [])];
}
