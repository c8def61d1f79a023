import { HecklerError } from '../../wire/errors';
import { explainIn } from '../analysis/judge/explanation';
import { outcomeId } from '../analysis/outcome/outcome-id';
import type { Explanation } from '../model/result/explanation';
import type { JudgedRun } from '../model/result/run';
import type { StoredRun } from '../store/runs';
import { currentRuns, judgeRun } from './judged-runs';

/** `id` names an execution, or a question, open or answered. */
export function explain(root: string, id: string): Explanation {
  for (const stored of currentRuns(root)) {
    const run = judgeRun(root, stored);
    const explanation = explainIn(run, id) ?? explainAnswered(run, stored, id);
    if (explanation) return explanation;
  }
  throw new HecklerError(
    'unknown-execution',
    `The last run has no question or execution "${id}".`,
    'List them with `heckler questions`.',
  );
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
