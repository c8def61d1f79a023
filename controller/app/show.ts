import { HecklerError } from '../../wire/errors';
import { explainIn } from '../analysis/judge/explanation';
import { outcomeId } from '../analysis/outcome/outcome-id';
import type { BareExplanation, Explanation } from '../model/result/explanation';
import type { JudgedRun } from '../model/result/run';
import type { StoredRun } from '../store/runs';
import { currentRuns, judgeRun } from './judged-runs';

/** `id` names an execution, or a question, open or answered. */
export function explain(root: string, id: string): Explanation | BareExplanation {
  for (const stored of currentRuns(root)) {
    const run = judgeRun(root, stored);
    const explanation =
      explainForProject(run, id) ?? explainIn(run, id) ?? explainAnswered(run, stored, id);
    if (explanation) return explanation;
  }
  throw new HecklerError(
    'unknown-execution',
    `The last run has no question or execution "${id}".`,
    'List them with `heckler questions`.',
  );
}

/** Records are shown by one execution that changes them. */
function explainForProject(run: JudgedRun, id: string): BareExplanation | undefined {
  const { questions, decisions, next } = run.result;
  const decision = decisions.find((made) => made.id === id && made.kind);
  if (decision) return { decision, next };
  const question = questions.find((open) => open.id === id && open.kind !== 'outcome');
  if (!question) return undefined;
  const [example] = question.executions;
  return {
    ...(example !== undefined && explainIn(run, example)),
    question,
    next: `heckler decide ${id} allow|forbid --reason "..."`,
  };
}

function explainAnswered(
  run: JudgedRun,
  stored: StoredRun,
  question: string,
): Explanation | undefined {
  const answered = run.result.executions.find(({ id, decision }) => {
    const execution = decision && stored.executions.get(id);
    return execution && outcomeId(execution.outcome) === question;
  });
  return answered && explainIn(run, answered.id);
}
