import { HecklerError } from '../../../wire/errors';
import { subjectId } from '../../analysis/judge/subject';
import type { Decision } from '../../model/decision';
import { readDecisions } from '../../store/decisions';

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
