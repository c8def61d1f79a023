import { HecklerError } from '../../../wire/errors';
import { plural } from '../../analysis/wording/quantities';
import type { Invocation } from '../../model/invocation';
import type { RunResult } from '../../model/result/run';
import type { CommandScope } from '../../runtime/context';
import { storedRuns } from '../../store/runs';
import { over } from '../context';
import type { RunRequest } from './conduct';
import { type Reporter, runAndPublish } from './publish';
import { groupByTest, refuseRedacted, type TestGroup } from './replay-groups';
import { type RetainedCase, retainedCases, selectCases } from './retained';
import { testContext } from './test-context';
import { testIdentities } from './test-identity';

export interface ReplayOptions {
  /** Of cases, executions, questions or decisions. Empty: every retained case. */
  ids: string[];
  invocation: Invocation;
  report: Reporter;
}

/**
 * Runs retained cases again, with the options that were recorded unless others are given.
 * Each test's cases are a run of their own, and the first that does not pass is the result.
 */
export async function replay(scope: CommandScope, options: ReplayOptions): Promise<RunResult> {
  const { ids, invocation: given } = options;
  const cases = ids.length > 0 ? selectCases(scope.root, ids) : retainedCases(scope.root);
  const groups = groupByTest(scope.root, cases, given);
  const notices: string[] = [];
  for (;;) {
    const group = groups.shift() as TestGroup<RetainedCase>;
    const later = groups.flatMap(({ items }) => items.map(({ id }) => id));
    const own =
      later.length > 0
        ? [`Unless this run passes, these cases of other tests wait: ${later.join(' ')}`]
        : [];
    const result = await replayGroup(scope, group, [...notices, ...own], options);
    if (result.status !== 'passed' || groups.length === 0) return result;
    const { testCommand } = result.provenance;
    notices.push(`Before this, ${plural(group.items.length, 'case')} passed with ${testCommand}`);
  }
}

async function replayGroup(
  scope: CommandScope,
  { invocation, items }: TestGroup<RetainedCase>,
  notices: string[],
  { invocation: given, report }: ReplayOptions,
): Promise<RunResult> {
  const run = (chosen: Invocation): Promise<RunResult> => {
    refuseRedacted(chosen);
    const testOf = testIdentities(scope.root);
    const cases = items.map((item) =>
      testOf(item.run) === testOf(chosen) ? { ...item, run: chosen } : item,
    );
    const request: RunRequest = { command: 'replay', invocation: chosen, cases, notices };
    return runAndPublish(request, testContext(scope, chosen), report);
  };
  const successor = successorOf(scope.root, items, invocation, given);
  try {
    return await run(invocation);
  } catch (error) {
    if (!successor || !isUnrunnable(error)) throw error;
    notices.push('The recorded test no longer runs, so the test of the last run took its place.');
    return run(successor);
  }
}

const isUnrunnable = (error: unknown): boolean =>
  error instanceof HecklerError &&
  ['healthy-test-failed', 'redacted-command', 'bad-config'].includes(error.code);

/** A decision outlives the command that it was recorded with. An undecided failure does not. */
function successorOf(
  root: string,
  cases: RetainedCase[],
  recorded: Invocation,
  given: Invocation,
): Invocation | undefined {
  const last = storedRuns(root).next().value;
  if (!last || !cases.every(({ id, decision }) => decision && last.executions.has(id)))
    return undefined;
  const testOf = testIdentities(root);
  const latest = over(last.header.invocation, given);
  return testOf(latest) === testOf(recorded) ? undefined : latest;
}
