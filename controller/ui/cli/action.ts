// What every command shares: --json, errors, Ctrl-C and the exit code.
import type { Command } from 'commander';
import { HecklerError } from '../../../wire/errors';
import { EXIT_CODES } from '../../analysis/judge/status';
import type { CommandScope } from '../../runtime/context';
import { BLANK, type Line, print, quoted } from '../terminal/lines';
import { Progress } from '../terminal/progress';
import { errorDocument, shownError, versioned } from '../text/documents';

const INTERRUPTED = 130;

export interface CommandCall<Options> extends CommandScope {
  operands: string[];
  options: Options & { json?: boolean };
  progress: Progress;
}

/** The same answer for a program and for a person. */
export interface CommandAnswer {
  json: object;
  lines: Line[];
  exitCode?: number;
  /** Goes on after the answer is printed, as a server does. */
  after?: () => Promise<void>;
}

export function action<Options>(
  command: Command,
  handle: (call: CommandCall<Options>) => CommandAnswer | Promise<CommandAnswer>,
): void {
  command.option('--json', 'print one JSON document on stdout').action(async () => {
    const options = command.opts() as CommandCall<Options>['options'];
    const progress = new Progress();
    const signal = abortOnSignals(progress);
    try {
      const answer = await handle({
        root: process.cwd(),
        operands: command.args,
        options,
        signal,
        emit: progress.show,
        progress,
      });
      progress.clear();
      if (options.json) printJson(answer.json);
      else print(process.stdout, answer.lines);
      process.exitCode = answer.exitCode ?? 0;
      await answer.after?.();
    } catch (error) {
      progress.clear();
      if (signal.aborted)
        fail(
          new HecklerError(
            'interrupted',
            'Interrupted.',
            'What was finished is kept: run the same command to go on.',
          ),
          options.json,
          INTERRUPTED,
        );
      else fail(error, options.json);
    }
  });
}

export function fail(thrown: unknown, json = false, exitCode = EXIT_CODES.error): void {
  if (process.env.HECKLER_DEBUG) console.error(thrown);
  const { message, next, detail } = shownError(thrown);
  const output = quoted(detail ?? '');
  print(process.stderr, [
    { text: `Error: ${message}`, style: 'red' },
    ...output,
    ...(output.length > 0 ? [BLANK] : []),
    { text: next },
  ]);
  const status = exitCode === INTERRUPTED ? 'incomplete' : 'error';
  if (json) printJson(errorDocument(thrown, status));
  process.exitCode = exitCode;
}

function printJson(document: object): void {
  process.stdout.write(`${JSON.stringify(versioned(document))}\n`);
}

/** A second Ctrl-C does not cut the cleaning up short: npm forwards one on top of the terminal's. */
function abortOnSignals(progress: Progress): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (!controller.signal.aborted)
        progress.show({ type: 'step', text: 'Stopping, and cleaning up.' });
      controller.abort();
    });
  }
  return controller.signal;
}
