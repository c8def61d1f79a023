// Answers about records and blind spots. An answer has the id of its question.
import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { describeAnswer } from '../../analysis/judge/project-questions';
import { digestOf } from '../../analysis/privacy/digests';
import { PrivateData } from '../../analysis/privacy/private-data';
import { PROJECT_KINDS, type ProjectAnswer } from '../../model/project-question';
import type { Question } from '../../model/result/question';
import { removeForGood } from '../../store/files';
import {
  changeProjectAnswer,
  readProjectAnswers,
  writeProjectAnswer,
} from '../../store/project-answers';
import { runFolders } from '../../store/runs';
import { currentViews, judgeRun, openRun } from '../judged-runs';
import type { RunView } from '../run-view';
import { answerInput } from './answer-input';
import { type Decided, resultIfAny } from './decided';
import { validInput } from './input';
import { sign } from './signature';

const { answer, reason, by, agent } = answerInput.shape;

export const projectAnswersInput = z.object({
  questions: z.array(z.string()).min(1).describe('Ids of records or blind-spot questions'),
  ...{ answer, reason, by, agent },
});

export type ProjectAnswersInput = z.output<typeof projectAnswersInput>;

const kindInput = z.object({ kind: z.enum(PROJECT_KINDS) });

/** There are several where a file has been copied. */
export const storedAnswers = (root: string, id: string): ProjectAnswer[] =>
  readProjectAnswers(root).filter((stored) => stored.id === id);

const openQuestions = (root: string): (Question & { run: RunView })[] =>
  (runFolders(root).length > 0 ? currentViews(root) : []).flatMap((run) =>
    judgeRun(root, run).result.questions.map((question) => ({ ...question, run })),
  );

/** A key or a path may name a customer, and the answer is committed. */
function concealed(name: string, run: RunView, executions: string[]): string {
  const healthy = run.header.tests?.map((test) => test.healthy) ?? [run.healthy];
  const shown = [
    ...healthy,
    ...executions.slice(0, 1).flatMap((id) => run.executions.get(id) ?? []),
  ];
  const data = new PrivateData(
    shown.map((execution) => ({ execution, evidence: run.evidence(execution.id) })),
  );
  return data.replaceIn(name, digestOf);
}

export const isProjectMatter = (root: string, id: string): boolean =>
  storedAnswers(root, id).length > 0 ||
  openQuestions(root).some((question) => question.id === id && question.kind !== 'outcome');

/** Gives the same answer to each question, or to none if one is unknown. An earlier answer is changed. */
export function answerForProject(root: string, given: unknown): Decided {
  const { questions, answer, reason, ...signer } = validInput(projectAnswersInput, given);
  const signed = { answer, reason, ...sign(root, signer) };
  const open = openQuestions(root);
  const stored = readProjectAnswers(root);
  const writes = [...new Set(questions)].map((id): (() => ProjectAnswer) => {
    const earlier = stored.filter((one) => one.id === id).map((one) => ({ ...one, ...signed }));
    const [changed] = earlier;
    if (changed)
      return () => {
        earlier.forEach(changeProjectAnswer);
        return changed;
      };
    const question = open.find((one) => one.id === id);
    if (question?.about && question.kind !== 'outcome') {
      const { kind, about, run, executions } = question;
      const name = concealed(about.name, run, executions);
      return () => writeProjectAnswer(root, { kind, id, type: about.type, name, ...signed });
    }
    throw new HecklerError(
      'unknown-question',
      `There is no open question "${id}" about records or a blind spot.`,
      'List them with `heckler questions`.',
    );
  });
  return decidedFor(root, writes.map((write) => write()) as [ProjectAnswer, ...ProjectAnswer[]]);
}

/** Answers those of one kind that are open now. One that a later run raises is still asked. */
export function answerAllOfKind(root: string, given: object): Decided {
  const { kind } = validInput(kindInput, given);
  const open = openRun(root).result.questions.filter((question) => question.kind === kind);
  if (open.length > 0)
    return answerForProject(root, { ...given, questions: open.map(({ id }) => id) });
  throw new HecklerError(
    'unknown-question',
    `There is no open ${kind} question.`,
    'List the open questions with `heckler questions`.',
  );
}

export function takeBackForProject(
  root: string,
  copies: [ProjectAnswer, ...ProjectAnswer[]],
): Decided {
  for (const { file } of copies) removeForGood(file);
  return decidedFor(root, [copies[0]]);
}

function decidedFor(root: string, [first, ...rest]: [ProjectAnswer, ...ProjectAnswer[]]): Decided {
  return {
    decision: describeAnswer(root, first),
    others: rest.map((other) => describeAnswer(root, other)),
    cautions: [],
    result: resultIfAny(root),
  };
}
