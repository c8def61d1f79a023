// A run's answer, and the files that were asked for beside it.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { HecklerError } from '../../../wire/errors';
import { errorResult } from '../../analysis/judge/error-result';
import { EXIT_CODES } from '../../analysis/judge/status';
import { judgeRun } from '../../app/judged-runs';
import { run, type RunRequest } from '../../app/run/run';
import { boundOf } from '../../config/load';
import type { Config } from '../../config/schema';
import type { RunResult } from '../../model/result/run';
import type { Context } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import { writing } from '../../store/files';
import { provenanceOf } from '../../store/provenance';
import { isRunFolder, type StoredRun } from '../../store/runs';
import { writeCiReports } from '../ci';
import { resultLines } from '../terminal/result';
import type { CommandAnswer, CommandCall } from './action';

export async function runAndAnswer(
  request: RunRequest,
  context: Context,
  call: CommandCall<unknown>,
): Promise<CommandAnswer> {
  const { root, config, signal } = context;
  const stored = await run(request, context).catch(async (error: unknown) => {
    if (error instanceof HecklerError && !signal.aborted) {
      const provenance = provenanceOf(root, config, await chooseMode(config));
      try {
        report(
          errorResult(error, boundOf(config), { command: request.command, provenance }),
          config,
          call,
        );
      } catch {
        // The first error is the one to report; a full disk causes both.
      }
    }
    throw error;
  });
  return answerOf(stored, context, call);
}

function report(
  result: RunResult,
  config: Config,
  { options, progress }: CommandCall<unknown>,
): void {
  progress.clear();
  writeCiReports(result, config, (line) =>
    (options.json ? process.stderr : process.stdout).write(`${line}\n`),
  );
}

export function answerOf(
  stored: StoredRun,
  { root, config }: Context,
  call: CommandCall<unknown>,
): CommandAnswer {
  const { result } = judgeRun(root, stored);
  report(result, config, call);
  if (config.out !== undefined) copyRun(stored, config.out);
  return { json: result, lines: resultLines(result), exitCode: EXIT_CODES[result.status] };
}

export function checkOutFolder(folder: string): void {
  if (!existsSync(folder) || isRunFolder(folder) || readdirSync(folder).length === 0) return;
  throw new HecklerError(
    'bad-option',
    `--out: ${folder} holds other files.`,
    'Name a new or empty folder.',
  );
}

function copyRun(stored: StoredRun, folder: string): void {
  checkOutFolder(folder);
  writing(folder, () => {
    // An earlier run's evidence would spoil the digest.
    rmSync(resolve(folder, 'evidence'), { recursive: true, force: true });
    cpSync(stored.folder, folder, { recursive: true });
  });
}
