// What the id that a person typed stands for.
import { HecklerError } from '../../../wire/errors';
import { Coverage } from '../../analysis/judge/coverage';
import { isOpen, type Judged, judgeExecution } from '../../analysis/judge/judged';
import { markQuestions } from '../../analysis/judge/questions';
import { subjectId } from '../../analysis/judge/subject';
import { comparePlans } from '../../analysis/search/plan';
import type { Decision } from '../../model/decision';
import type { Execution } from '../../model/execution';
import { readDecisions } from '../../store/decisions';
import { readProjectAnswers } from '../../store/project-answers';
import { currentViews } from '../judged-runs';
import type { RunView } from '../run-view';

/** There are several where a file has been copied. */
export function findDecision(root: string, id: string): [Decision, ...Decision[]] {
  const decisions = readDecisions(root);
  const [first, ...copies] = decisions.filter((decision) => decision.id === id);
  if (first) return [first, ...copies];
  const answers = decisions.filter(({ subject }) => subjectId(subject) === id);
  throw new HecklerError(
    'unknown-decision',
    `There is no decision "${id}".`,
    answers.length > 0
      ? `That is a question's id. It was answered by ${answers.map((one) => one.id).join(', ')}.`
      : 'List them with `heckler summary`.',
  );
}

/** The executions that this answer can be given for, in the latest run that has any. */
export function findQuestion(
  root: string,
  question: string,
  answer: Decision['answer'],
): { run: RunView; open: Execution[] } {
  const decisions = readDecisions(root);
  const runs = currentViews(root);
  let earlier = decisions.find(({ subject }) => subjectId(subject) === question);
  for (const run of runs) {
    const coverage = new Coverage(
      decisions,
      run.healthy,
      run.header.tests,
      readProjectAnswers(root),
    );
    const all = [...run.executions.values()].map((one) => judgeExecution(one, coverage));
    markQuestions(all);
    const judged = all.filter((one) => one.question === question || one.outcome === question);
    const asked = judged.some(isOpen)
      ? judged.filter(isOpen)
      : judged.filter((one) => admitsException(one, answer));
    const open = asked.map(({ execution }) => execution);
    if (open.length > 0) return { run, open: open.sort((a, b) => comparePlans(a.plan, b.plan)) };
    earlier ??= judged.find(({ decision }) => decision)?.decision;
  }
  if (earlier) {
    throw new HecklerError(
      'already-decided',
      `The question ${question} has been answered, by the decision ${earlier.id}.`,
      `Change that with \`heckler decide ${earlier.id} allow|forbid --reason "..."\`, or take it back with \`heckler undecide ${earlier.id}\`.`,
    );
  }
  // A finding shows both ids, and the execution's stands in a command that is easy to copy.
  const isExecution = runs.some(({ executions }) => executions.has(question));
  throw new HecklerError(
    'unknown-question',
    `There is no open question "${question}".`,
    isExecution
      ? `That is an execution's id. \`heckler show ${question}\` names its question, if it has one.`
      : 'List them with `heckler questions`.',
  );
}

/** An answer about the very outcome overrules a policy that allows, and a sketch that forbids. */
function admitsException({ decision }: Judged, answer: Decision['answer']): boolean {
  if (!decision || decision.answer === answer) return false;
  return decision.subject.type === (answer === 'forbid' ? 'harm' : 'sketch');
}
