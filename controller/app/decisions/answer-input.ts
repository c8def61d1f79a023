import { z } from 'zod';
import { ANSWERS, MUST_CHANGE } from '../../model/decision';
import { reasonInput, signatureInput } from './signature';

/** What every answer has, whether to a question, about a harm, or in place of an earlier one. */
export const answerInput = z.object({
  answer: z.enum(ANSWERS),
  reason: reasonInput,
  ...signatureInput,
  change: z
    .enum(MUST_CHANGE)
    .optional()
    .describe('What must change; by default, what the answer implies'),
});

export const kindsInput = z
  .array(z.string())
  .min(1)
  .optional()
  .describe('Answer for these fault kinds only');

export type AnswerInput = z.output<typeof answerInput>;
