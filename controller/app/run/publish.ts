// A run's result, and the files that were asked for beside it.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { HecklerError } from '../../../wire/errors';
import { errorResult } from '../../analysis/judge/error-result';
import { boundOf } from '../../config/load';
import type { Config } from '../../config/schema';
import { redactorFor } from '../../config/secrets';
import type { RunResult } from '../../model/result/run';
import type { Context } from '../../runtime/context';
import { chooseMode } from '../../runtime/execution/start-stack';
import { writing } from '../../store/files';
import { provenanceOf } from '../../store/provenance';
import { isRunFolder, StoredRun } from '../../store/runs';
import { judgeRun } from '../judged-runs';
import { conductRun, type RunRequest } from './conduct';

/** Writes the reports that the config asks for. It also hears of a run that could not go on. */
export type Reporter = (result: RunResult, files: Pick<Config, 'junit' | 'markdown'>) => void;

export async function runAndPublish(
  request: RunRequest,
  context: Context,
  report: Reporter,
): Promise<RunResult> {
  const stored = await conductRun(request, context).catch(async (thrown: unknown) => {
    const error = withoutSecrets(thrown, context.config);
    if (error instanceof HecklerError && !context.signal.aborted)
      await reportFailure(error, request, context, report);
    throw error;
  });
  return publish(stored, context, report);
}

export function publish(stored: StoredRun, { root, config }: Context, report: Reporter): RunResult {
  const { result } = judgeRun(root, stored);
  report(result, config);
  if (config.out !== undefined) copyRun(stored, config.out);
  return result;
}

/** An error may quote a service's log, or a command. */
function withoutSecrets(error: unknown, config: Config): unknown {
  if (!(error instanceof HecklerError)) return error;
  const redactor = redactorFor(config);
  const { code, message, next, detail } = error;
  const shown = detail && redactor.text(detail);
  return new HecklerError(code, redactor.name(message), redactor.name(next), shown);
}

async function reportFailure(
  error: HecklerError,
  { command }: RunRequest,
  { root, config }: Context,
  report: Reporter,
): Promise<void> {
  const provenance = provenanceOf(root, config, await chooseMode(config));
  try {
    report(errorResult(error, boundOf(config), { command, provenance }), config);
  } catch {
    // The first error is the one to report; a full disk causes both.
  }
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
