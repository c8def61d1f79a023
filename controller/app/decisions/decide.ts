import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { changeFor, decisionId } from '../../analysis/judge/new-decision';
import { fitsFault } from '../../analysis/judge/fault-scope';
import { subjectOf } from '../../analysis/judge/subject';
import { outcomeId } from '../../analysis/outcome/outcome-id';
import { concealOutcome, concealPlan } from '../../analysis/privacy/conceal';
import { PrivateData } from '../../analysis/privacy/private-data';
import { callOf } from '../../analysis/search/plan';
import { describeOutcome } from '../../analysis/wording/outcomes';
import { listOf, plural } from '../../analysis/wording/quantities';
import { callPhrase, planPhrase } from '../../analysis/wording/sentences';
import type { Decision } from '../../model/decision';
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import { writeDecision } from '../../store/decisions';
import { judgeRun } from '../judged-runs';
import { answerInput, kindsInput } from './answer-input';
import { type Decided, decided } from './decided';
import { findQuestion } from './find';
import { validInput } from './input';
import { sign } from './signature';

export const decisionInput = z.object({
  question: z.string().describe("The question's id"),
  ...answerInput.shape,
  only: kindsInput,
  call: z.string().optional().describe('Answer only for calls whose description contains this'),
  executions: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Answer for exactly these executions, or not at all'),
});

export type DecisionInput = z.output<typeof decisionInput>;

export type Answered = Required<Decided>;

/** Records the answer to a question. `given` must fit `decisionInput`. */
export function decide(root: string, given: unknown): Answered {
  const input = validInput(decisionInput, given);
  const { question, answer, reason } = input;
  input.only?.forEach(parseFault);
  const { run, open } = findQuestion(root, question, answer);
  const chosen = choose(open, input);

  if (chosen.some(({ rough }) => rough)) {
    throw new HecklerError(
      'old-run',
      'This question comes from a run that compared outcomes in an earlier way.',
      'Use `heckler run` first, and answer the question that it asks.',
    );
  }

  const signature = sign(root, input);
  const record = (executions: [Execution, ...Execution[]]): Decision => {
    const [{ outcome }] = executions;
    const shown = [run.healthy, ...executions];
    const data = new PrivateData(
      shown.map((execution) => ({ execution, evidence: run.evidence(execution.id) })),
    );
    const cases = executions.map(({ plan, test }) => ({ plan: concealPlan(plan, data), test }));
    const subject = concealOutcome(subjectOf(outcome), data);
    const answered = { answer, ...signature, subject, cases };
    return writeDecision(root, {
      ...answered,
      id: decisionId(answered),
      reason,
      change: input.change ?? changeFor(answered),
      says: describeOutcome(concealOutcome(outcome, data)).clause,
      rules: [],
      run: run.header.invocation,
    });
  };
  const byOutcome = groupBy(chosen, ({ outcome }) => outcomeId(outcome));
  const [decision, ...others] = [...byOutcome.values()].map(record) as [Decision, ...Decision[]];
  const [{ outcome }] = chosen;

  const failed = chosen.filter(({ test }) => test.result !== 'passed');
  const cautions = [
    answer === 'allow' &&
      failed.length > 0 &&
      'The test fails with this outcome, so its later checks may not have run. Refine the test to accept it, then replay.',
    answer === 'allow' &&
      outcome.unreported !== undefined &&
      `The test failed before it reported ${listOf(outcome.unreported)}, so this allows whatever became of that. An observation in heckler.yaml is read in any case.`,
    answer === 'forbid' &&
      failed.length < chosen.length &&
      'The test passes with this outcome, so its checks miss it.',
    others.length > 0 &&
      `The question had ${others.length + 1} outcomes, and each has a decision of its own: also ${listOf(others.map(({ id }) => id))}.`,
    chosen.length < open.length &&
      `The question stays open for ${plural(open.length - chosen.length, 'other plan')}.`,
  ];
  const { result } = judgeRun(root, run);
  const rest = others.map((other) => decided(root, other, [], result).decision);
  return { ...decided(root, decision, cautions, result), others: rest, result };
}

function choose(
  open: Execution[],
  { only, call = '', executions }: DecisionInput,
): [Execution, ...Execution[]] {
  if (executions?.some((shown) => !open.some(({ id }) => id === shown))) {
    throw new HecklerError(
      'question-changed',
      'The question has changed since it was shown, so nothing was recorded.',
      'Look at it again, and then answer.',
    );
  }
  const [first, ...rest] = open.filter(
    ({ id, plan }) =>
      (executions?.includes(id) ?? true) &&
      plan.every((fault) => fitsFault({ kinds: only }, fault)) &&
      plan.some((fault) => callPhrase(callOf(fault)).includes(call)),
  );
  if (first) return [first, ...rest];
  throw new HecklerError(
    'nothing-selected',
    "None of the question's faults fits --only and --call.",
    'Choose among those listed.',
    open.map(({ plan }) => planPhrase(plan)).join('\n'),
  );
}
