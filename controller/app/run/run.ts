import { HecklerError } from '../../../wire/errors';
import type { Invocation } from '../../model/invocation';
import type { RunResult } from '../../model/result/run';
import type { CommandScope } from '../../runtime/context';
import { hasBaselines } from '../../store/baseline';
import { ensurePrivateFolder } from '../../store/files';
import { type Reporter, runAndPublish } from './publish';
import { casesOfRun } from './run-cases';
import { orLastTest, testContext } from './test-context';

export interface RunOptions {
  invocation: Invocation;
  report: Reporter;
}

/** Runs the test healthy, then the retained cases, and then the search. */
export async function runTest(
  scope: CommandScope,
  { invocation: given, report }: RunOptions,
): Promise<RunResult> {
  const invocation = orLastTest(scope, given);
  const context = testContext(scope, invocation);
  if (context.config.changed && context.config.shard !== undefined) {
    throw new HecklerError(
      'bad-option',
      '--changed cannot be divided among shards, because each would see other changes.',
      'Leave out one of --changed and --shard.',
    );
  }
  // A cache may have brought the folder back without the file that has git ignore it.
  if (hasBaselines(scope.root)) ensurePrivateFolder(scope.root);
  const due = casesOfRun(context, invocation);
  return runAndPublish({ command: 'run', invocation, ...due }, context, report);
}
