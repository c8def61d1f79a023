import { parseFault } from '../../../wire/faults';
import type { Call } from '../../model/call';
import type { Decision } from '../../model/decision';
import type { Records } from '../../model/difference';
import type { RunEnding, Execution } from '../../model/execution';
import type { Fault } from '../../model/plan';
import type {
  CallResult,
  ExecutionResult,
  FaultResult,
  Verdict,
} from '../../model/result/execution';
import { labelOf } from '../identity/name';
import { harmOf, isHealthyOutcome, outcomeId } from '../outcome/outcome-id';
import { callOf, hasFired } from '../search/plan';
import { describeOutcome, titleOf } from '../wording/outcomes';
import { briefCallPhrase, planClause } from '../wording/sentences';
import type { Coverage } from './coverage';
import { matterId } from './project-questions';

/** An execution with its verdict. */
export interface Judged {
  execution: Execution;
  /** Of the same test. */
  healthy: Execution;
  verdict: Verdict;
  decision?: Decision;
  /** The id of its outcome. */
  outcome: string;
  /** While it is open, the id of the question that asks about it. */
  question?: string;
  /** The habit for which its question asks about other topics too. */
  habit?: string;
  /** What was decided about other outcomes of its plan. */
  earlier: Decision[];
  /** The smaller plan that fails in the same way. */
  cause?: string;
  /** The internal records that differ in it, and that nobody has answered for. */
  records: Records[];
  /** Nothing else about it is open. */
  onlyRecords?: boolean;
}

export function judgeExecution(stored: Execution, coverage: Coverage): Judged {
  const execution = coverage.counted(stored);
  const { internal = [] } = execution.outcome;
  const { verdict, decision } = coverage.verdictOf(execution);
  const records = isAskedAboutRecords(verdict, decision)
    ? internal.filter((it) => !coverage.answerAbout(it))
    : [];
  const [first] = records;
  const onlyRecords =
    verdict === 'question' &&
    harmOf(execution.outcome) === 'internal-only' &&
    !internal.some((it) => coverage.answerAbout(it) === 'forbid');
  return {
    execution,
    healthy: coverage.healthyFor(execution),
    outcome: outcomeId(execution.outcome),
    earlier: coverage
      .about(execution.plan)
      .flatMap(({ decision }) => (decision.subject.type === 'harm' ? [] : decision)),
    verdict,
    decision,
    records,
    ...(onlyRecords && first && { onlyRecords, question: matterId('records', first) }),
  };
}

/** Whoever decided on the very outcome has seen its records. A policy about another harm has not. */
function isAskedAboutRecords(verdict: Verdict, decision: Decision | undefined): boolean {
  if (!decision) return verdict === 'failed' || verdict === 'question';
  const { subject } = decision;
  return verdict === 'allowed' && subject.type === 'harm' && subject.harm !== 'internal-only';
}

/** Whether it awaits an answer about its outcome. */
export const isOpen = ({ verdict, onlyRecords }: Judged): boolean =>
  verdict === 'failed' || (verdict === 'question' && !onlyRecords);

export const replayCommand = (id: string): string => `heckler replay ${id}`;

export function sentenceOf({ execution, verdict }: Judged): string {
  const { plan, outcome } = execution;
  const { clause, customer, inventory } = describeOutcome(outcome);
  if (verdict === 'healthy')
    return `With no fault, the customer gets ${customer}, leaving ${inventory}.`;
  if (verdict === 'inconclusive')
    return `Nothing is known of what happens when ${planClause(plan)}.`;
  const title = titleOf(outcome);
  return title
    ? `${title} This happens when ${planClause(plan)}.`
    : `When ${planClause(plan)}, ${clause}.`;
}

export function executionResult(judged: Judged, healthy: Execution): ExecutionResult {
  const { execution, verdict, decision, cause } = judged;
  const { id, test, plan, calls, outcome, flaky, durationMs } = execution;
  const { customer, inventory } = describeOutcome(outcome);
  return {
    id,
    test: execution.standIn === undefined ? test.result : 'not-run',
    standIn: execution.standIn,
    testName: execution.testName,
    verdict,
    harm: verdict === 'inconclusive' ? undefined : harmOf(outcome),
    faults: plan.map((fault) => faultResult(fault, hasFired(fault, execution))),
    calls: calls.filter(({ parent }) => parent !== null).map(callResult),
    requests: verdict === 'healthy' ? entryLabels(calls) : undefined,
    sentence: sentenceOf(judged),
    customer,
    effects: inventory,
    failedChecks: test.failedChecks.length > 0 ? test.failedChecks : undefined,
    reasons: verdict === 'inconclusive' ? reasonsOf(execution) : undefined,
    flaky,
    otherEndings: execution.otherRuns?.map((ending) => endingSentence(ending, execution, healthy)),
    outcome: judged.outcome,
    question: judged.question,
    decision: decision?.id,
    cause,
    durationMs,
    replay: replayCommand(id),
  };
}

const entryLabels = (calls: Call[]): Record<string, string> =>
  Object.fromEntries(
    calls.filter(({ parent }) => parent === null).map((it) => [it.id, labelOf(it)]),
  );

function endingSentence(
  { outcome, test }: RunEnding,
  shown: Execution,
  healthy: Execution,
): string {
  const { clause } = describeOutcome(outcome);
  if (test.result === shown.test.result && clause === describeOutcome(shown.outcome).clause)
    return 'Another run ends much alike, but for some detail.';
  const what = isHealthyOutcome(outcome, healthy.outcome) ? 'the app recovers' : clause;
  return `In another run the test ${test.result === 'passed' ? 'passes' : 'fails'}, and ${what}.`;
}

export function faultResult(fault: Fault, fired: boolean): FaultResult {
  const call = callOf(fault);
  const { id, from, to, operation } = call;
  return {
    call: id,
    from,
    to,
    operation,
    label: labelOf(call),
    request: fault.path[0] && labelOf(fault.path[0]),
    kind: fault.kind,
    phase: parseFault(fault.kind).phase,
    fired,
  };
}

export function callResult(call: Call): CallResult {
  const { id, parent, from, to, protocol, operation, result } = call;
  return { id, parent, from, to, protocol, operation, label: labelOf(call), result };
}

export const wasReached = (fault: Fault, { calls }: Execution): boolean =>
  calls.some(({ id }) => id === callOf(fault).id);

function reasonsOf(execution: Execution): string[] {
  if (execution.troubles.length > 0) return execution.troubles;
  if (execution.otherRuns)
    return ['No decision allows how another run of it ended. Run it again to be asked about that.'];
  return execution.plan
    .filter((fault) => !hasFired(fault, execution))
    .map((fault) => {
      const why = wasReached(fault, execution)
        ? 'the call was a stream, or ended before the fault could land'
        : 'the call did not happen';
      return `${fault.kind} did not fire on ${briefCallPhrase(callOf(fault))}: ${why}.`;
    });
}
