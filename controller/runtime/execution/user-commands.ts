// The user's own commands, run against the stack: the reset command and any other but the test.
import { HecklerError } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import { argumentsOf } from '../../config/command';
import { toMs } from '../../config/duration';
import type { Ran } from '../../model/recording';
import { endingOf, runProcess } from './process';
import type { WorkerParts } from './worker-parts';

export function runOnStack({ context, stack }: WorkerParts, command: string[]): Promise<Ran> {
  return runProcess(command, {
    cwd: context.root,
    env: stack.env,
    timeoutMs: toMs(context.config.testTimeout),
    signal: context.signal,
  });
}

export async function runResetCommand(parts: WorkerParts): Promise<void> {
  const { reset } = parts.context.config;
  if (reset === undefined) return;
  const ran = await runOnStack(parts, argumentsOf(reset));
  if (ran.code === 0) return;
  const next =
    'Make it succeed against the private stack, which it reaches through HECKLER_URL_<SERVICE> or `docker compose exec`.';
  throw new HecklerError(
    'reset-failed',
    `The reset command ${endingOf(ran)}.`,
    next,
    parts.redactor.text(lastLines(ran.output)),
  );
}
