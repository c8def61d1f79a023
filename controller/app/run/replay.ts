import { HecklerError } from '../../../wire/errors';
import { REDACTED } from '../../../wire/redaction';
import type { Invocation } from '../../model/invocation';
import type { RunResult } from '../../model/result/run';
import type { CommandScope } from '../../runtime/context';
import { storedRuns } from '../../store/runs';
import { over } from '../context';
import { type Reporter, runAndPublish } from './publish';
import { type RetainedCase, retainedCases, selectCases } from './retained';
import { testContext } from './test-context';

export interface ReplayOptions {
  /** Of cases, executions, questions or decisions. Empty: every retained case. */
  ids: string[];
  invocation: Invocation;
  report: Reporter;
}

/** Runs retained cases again, with the options that were recorded unless others are given. */
export async function replay(
  scope: CommandScope,
  { ids, invocation: given, report }: ReplayOptions,
): Promise<RunResult> {
  const { root } = scope;
  const cases = ids.length > 0 ? selectCases(root, ids) : retainedCases(root);
  const invocation = over(recordedInvocation(root, cases), given);
  if (JSON.stringify(invocation).includes(REDACTED)) {
    throw new HecklerError(
      'redacted-command',
      'The recorded options held a secret, which was not stored.',
      'Give the test again with --test, and the reset command with --reset.',
    );
  }
  const context = testContext(scope, invocation);
  return runAndPublish({ command: 'replay', invocation, cases }, context, report);
}

/** The latest run that tried these cases knows best how their test is run today. */
function recordedInvocation(root: string, cases: RetainedCase[]): Invocation | undefined {
  const [first] = cases;
  const last = storedRuns(root).next().value;
  return last && (!first || last.executions.has(first.id)) ? last.header.invocation : first?.run;
}
