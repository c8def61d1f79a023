// A run's answer, and the files that were asked for beside it.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { writeCiReports } from '../ci';
import { boundOf } from '../config/load';
import type { Config } from '../config/schema';
import { chooseMode, type Context } from '../execution/start-stack';
import { errorResult } from '../judge/error-result';
import { judgeRun } from '../judge/open';
import type { RunResult } from '../judge/result';
import { EXIT_CODES } from '../judge/status';
import { run, type RunRequest } from '../run/run';
import { writing } from '../store/files';
import { provenanceOf } from '../store/provenance';
import { isRunFolder, type StoredRun } from '../store/runs';
import { resultLines } from '../terminal/result';
import type { Answer, Call } from './action';

export async function runAndAnswer(
  request: RunRequest,
  context: Context,
  call: Call<unknown>,
): Promise<Answer> {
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

function report(result: RunResult, config: Config, { options, progress }: Call<unknown>): void {
  progress.clear();
  writeCiReports(result, config, (line) =>
    (options.json ? process.stderr : process.stdout).write(`${line}\n`),
  );
}

export function answerOf(
  stored: StoredRun,
  { root, config }: Context,
  call: Call<unknown>,
): Answer {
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
