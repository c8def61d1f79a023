import { HecklerError } from '../../wire/errors';
import { lastLines } from '../../wire/last-lines';
import { outcomeId } from '../outcome/outcome';
import { HEALTHY } from '../search/plan';
import type { StoredRun } from '../store/runs';
import { currentRuns, type JudgedRun, judgeRun } from './open';
import type {
  CallDetail,
  CallResult,
  DecisionResult,
  Effect,
  ExecutionResult,
  Question,
} from './result';

/** One execution against the healthy one, with its question or decision, and no bodies. */
export interface Explanation {
  question?: Question;
  decision?: DecisionResult;
  execution: Omit<ExecutionResult, 'calls'>;
  /** The calls that differ from the healthy execution, entry requests included. */
  calls: (CallResult & {
    change: CallDetail['change'] | 'missing';
    healthy?: string;
    dependency?: string;
    fault?: CallDetail['fault'];
  })[];
  effects: Effect[];
  /** Its last lines, when the test did not pass. */
  testOutput?: string;
  next: string;
}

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

export function explainIn({ result, detail }: JudgedRun, id: string): Explanation | undefined {
  const found = result.executions.find(
    (execution) => execution.id === id || execution.question === id,
  );
  if (!found) return undefined;
  const question = result.questions.find((open) => open.id === found.question);
  const { calls, missing, effects, testOutput } = detail(found.id);
  const usual = new Map(detail(HEALTHY).calls.map((call) => [call.id, call]));
  const brief = ({
    id,
    parent,
    from,
    to,
    protocol,
    operation,
    label,
    result,
  }: CallDetail): CallResult => ({ id, parent, from, to, protocol, operation, label, result });
  return {
    question,
    decision: result.decisions.find((decision) => decision.id === found.decision),
    execution: { ...found, calls: undefined } as Explanation['execution'],
    calls: [
      ...calls
        .filter(({ change }) => change !== 'same' || found.id === HEALTHY)
        .map((call) => ({
          ...brief(call),
          change: call.change,
          fault: call.fault,
          healthy: usual.get(call.id)?.result,
          dependency: call.fault && call.reply?.result,
        })),
      ...missing
        .flatMap((gone) => usual.get(gone) ?? [])
        .map((call) => ({ ...brief(call), change: 'missing' as const })),
    ],
    effects,
    testOutput: found.test === 'passed' ? undefined : lastLines(testOutput, 25),
    next: question ? `heckler decide ${question.id} allow|forbid --reason "..."` : found.replay,
  };
}
