// Changing a decision, and taking it back.
import { z } from 'zod';
import { changeFor } from '../../analysis/judge/new-decision';
import { changeAnswer, removeDecision } from '../../store/decisions';
import { answerInput } from './answer-input';
import { type Decided, decided } from './decided';
import { findDecision } from './find';
import { validInput } from './input';
import { answerForProject, storedAnswers, takeBackForProject } from './project-answers';
import { sign } from './signature';

export const changeInput = answerInput.extend({
  others: z.array(z.string()).optional().describe('Further decisions that get the same answer'),
});

export type ChangeInput = z.output<typeof changeInput>;

/** Gives a decision a new answer, reason and author. Its id, its cases and its comments stay. */
export function changeDecision(root: string, id: string, given: unknown): Decided {
  const { answer, reason, change, others = [], ...signer } = validInput(changeInput, given);
  if (storedAnswers(root, id).length > 0)
    return answerForProject(root, { answer, reason, ...signer, questions: [id] });
  const signed = { answer, reason, ...sign(root, signer) };
  for (const decision of [id, ...others].flatMap((one) => findDecision(root, one)))
    changeAnswer(decision, { ...signed, change: change ?? changeFor({ ...decision, answer }) });

  const [changed] = findDecision(root, id);
  const isWidened = changed.rules.length > 0;
  return decided(root, changed, [isWidened && 'The new answer holds for its rules too.']);
}

/** Removes a decision, so that its outcome is a question again. */
export function undecide(root: string, id: string): Decided {
  const [answer, ...alike] = storedAnswers(root, id);
  if (answer) return takeBackForProject(root, [answer, ...alike]);
  const copies = findDecision(root, id);
  copies.forEach(removeDecision);
  return decided(root, copies[0], []);
}
