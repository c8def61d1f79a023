import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { Coverage } from '../../analysis/judge/coverage';
import { decisionId } from '../../analysis/judge/decision-id';
import { fitsFault } from '../../analysis/judge/fault-scope';
import { isOpen, judgeExecution } from '../../analysis/judge/judged';
import { changeFor } from '../../analysis/judge/must-change';
import { subjectId, subjectOf } from '../../analysis/judge/subject';
import { describeOutcome } from '../../analysis/wording/outcomes';
import { callOf, comparePlans } from '../../analysis/search/plan';
import { listOf, plural } from '../../analysis/wording/quantities';
import { callPhrase, planPhrase } from '../../analysis/wording/sentences';
import type { Execution } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import type { DecisionResult } from '../../model/result/decision';
import type { RunResult } from '../../model/result/run';
import { readDecisions, writeDecision } from '../../store/decisions';
import type { StoredRun } from '../../store/runs';
import { currentRuns, judgeRun } from '../judged-runs';
import { refuseOtherFormat } from './format';
import { validInput } from './input';
import { reasonInput, sign, signatureInput } from './signature';

export const decisionInput = z.object({
  question: z.string().describe("The question's id"),
  answer: z.enum(['allow', 'forbid']),
  reason: reasonInput,
  ...signatureInput,
  change: z
    .enum(['app', 'test', 'both'])
    .optional()
    .describe('What must change; by default, what the answer implies'),
  only: z.array(z.string()).min(1).optional().describe('Answer for these fault kinds only'),
  call: z.string().optional().describe('Answer only for calls whose description contains this'),
});

export type DecisionInput = z.output<typeof decisionInput>;

export interface Decided {
  decision: DecisionResult;
  cautions: string[];
  /** The run, judged again. */
  result: RunResult;
}

/** Records an answer. `given` must fit `decisionInput`. */
export function decide(root: string, given: unknown): Decided {
  const input = validInput(decisionInput, given);
  input.only?.forEach(parseFault);
  const { run, healthy, open } = findQuestion(root, input.question);
  refuseOtherFormat(root, run);
  const chosen = open.filter(
    ({ plan }) =>
      plan.every((fault) => fitsFault({ kinds: input.only }, fault)) &&
      plan.some((fault) => callPhrase(callOf(fault)).includes(input.call ?? '')),
  );
  const [first] = chosen;
  if (!first) {
    const plans = open.map(({ plan }) => planPhrase(plan)).join('\n');
    throw new HecklerError(
      'nothing-selected',
      "None of the question's faults fits --only and --call.",
      'Choose among those listed.',
      plans,
    );
  }

  const failed = chosen.filter(({ test }) => test.result !== 'passed');
  const { answer, reason } = input;
  const cases = chosen.map(({ plan, test }) => ({ plan, test }));
  const answered = { answer, ...sign(root, input), subject: subjectOf(first.outcome), cases };
  const { id } = writeDecision(root, {
    ...answered,
    id: decisionId(answered),
    reason,
    change: input.change ?? changeFor(answered),
    says: describeOutcome(first.outcome, healthy.outcome).clause,
    rules: [],
    run: run.header.invocation,
  });

  const { result } = judgeRun(root, run);
  const { unreported } = first.outcome;
  const cautions = [
    answer === 'allow' &&
      failed.length > 0 &&
      'The test fails with this outcome, so its later checks may not have run. Refine the test to accept it, then replay.',
    answer === 'allow' &&
      unreported !== undefined &&
      `The test failed before it reported ${listOf(unreported)}, so this allows whatever became of that. An observation in heckler.yaml is read in any case.`,
    answer === 'forbid' &&
      failed.length < chosen.length &&
      'The test passes with this outcome, so its checks miss it.',
    chosen.length < open.length &&
      `The question stays open for ${plural(open.length - chosen.length, 'other plan')}.`,
  ].filter((caution) => caution !== false);
  return {
    decision: result.decisions.find((decision) => decision.id === id) as DecisionResult,
    cautions,
    result,
  };
}

/** The executions that a question is open for, as the latest runs of the same code left them. */
function findQuestion(
  root: string,
  question: string,
): { run: StoredRun; healthy: Execution; open: Execution[] } {
  const decisions = readDecisions(root);
  const runs = currentRuns(root);
  for (const [index, run] of runs.entries()) {
    const { healthy } = run;
    const coverage = new Coverage(decisions, healthy);
    const sameCode = runs.slice(index).filter(({ header }) => header.source === run.header.source);
    const open = uniqueBy(
      sameCode.flatMap(({ executions }) => [...executions.values()]),
      ({ id }) => id,
    )
      .map((execution) => judgeExecution(execution, coverage))
      .filter((judged) => isOpen(judged) && judged.outcome === question);
    if (open.length > 0)
      return {
        run: sameCode.at(-1) ?? run,
        healthy,
        open: open.map(({ execution }) => execution).sort((a, b) => comparePlans(a.plan, b.plan)),
      };
  }
  const earlier = decisions.find(({ subject }) => subjectId(subject) === question);
  if (earlier) {
    throw new HecklerError(
      'already-decided',
      `The question ${question} has been answered.`,
      `To change the answer, edit or delete ${earlier.file}.`,
    );
  }
  // A finding shows both ids, and the execution's stands in a command that is easy to copy.
  const mistaken = runs.flatMap(({ executions }) => executions.get(question) ?? [])[0];
  throw new HecklerError(
    'unknown-question',
    `There is no open question "${question}".`,
    mistaken
      ? `That is an execution's id. \`heckler show ${question}\` names its question, if it has one.`
      : 'List them with `heckler questions`.',
  );
}
