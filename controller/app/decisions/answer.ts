import { HecklerError } from '../../../wire/errors';
import { ANSWERS } from '../../model/decision';
import { readDecisions } from '../../store/decisions';
import { decide } from './decide';
import type { Decided } from './decided';
import { decideHarm } from './policy';
import { answerAllOfKind, answerForProject, isProjectMatter } from './project-answers';
import { changeDecision } from './reconsider';

/** `question` may also be the id of a decision. */
type Given = Record<string, unknown> & { question?: string; harm?: string; kind?: string };

/** All that `decide` can mean: an answer to a question, a policy, or a change of mind. */
export function recordAnswer(root: string, given: Given): Decided {
  const { question, harm, kind } = given;
  const refuse = (names: string[], why: string): void => {
    const name = names.find((one) => given[one] !== undefined);
    if (name) throw misuse(`--${name} ${why}.`);
  };
  const isAnswer = ANSWERS.some((answer) => answer === given.answer);
  if (!isAnswer || [question, harm, kind].filter((one) => one !== undefined).length !== 1)
    throw misuse(
      'Give either the id of a question or a decision, or --harm or --kind; then allow or forbid.',
    );
  if (kind !== undefined || (question !== undefined && isProjectMatter(root, question))) {
    const forOutcomes = ['only', 'call', 'service', 'operation', 'change'];
    refuse(forOutcomes, 'does not go with records or a blind spot, which are answered as a whole');
    return kind === undefined
      ? answerForProject(root, { ...given, questions: [question] })
      : answerAllOfKind(root, given);
  }
  if (question === undefined) {
    refuse(['call'], 'does not go with --harm: use --service or --operation');
    return decideHarm(root, given);
  }
  refuse(['service', 'operation'], 'goes only with --harm: for a question, use --call');
  if (!readDecisions(root).some(({ id }) => id === question)) return decide(root, given);
  refuse(['only', 'call'], 'cannot change part of a decision: undecide it, and answer again');
  return changeDecision(root, question, given);
}

const misuse = (message: string): HecklerError =>
  new HecklerError('bad-usage', message, 'See `heckler decide --help`.');
