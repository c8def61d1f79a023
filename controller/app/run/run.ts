import type { Invocation } from '../../model/invocation';
import type { RunResult } from '../../model/result/run';
import type { CommandScope, OfferToBlock } from '../../runtime/context';
import { type Reporter, runAndPublish } from './publish';
import { retainedCases } from './retained';
import { orLastTest, testContext } from './test-context';

export interface RunOptions {
  invocation: Invocation;
  report: Reporter;
  offerToBlock?: OfferToBlock;
}

/** Runs the test healthy, then the retained cases, and then the search. */
export async function runTest(
  scope: CommandScope,
  { invocation: given, report, offerToBlock }: RunOptions,
): Promise<RunResult> {
  const invocation = orLastTest(scope, given);
  const context = testContext(scope, invocation);
  const cases = retainedCases(scope.root);
  return runAndPublish({ command: 'run', invocation, cases, offerToBlock }, context, report);
}
