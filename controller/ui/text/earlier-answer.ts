import type { Question } from '../../model/result/question';

/** What was once answered for a question's faults, with its author and reason. */
export function earlierAnswer({
  id,
  answer,
  by,
  says,
  reason,
}: NonNullable<Question['earlier']>[number]): string {
  const answered = answer === 'allow' ? 'allowed' : 'forbidden';
  return `${answered} by ${by} (${id}) for the outcome "${says}": ${reason}`;
}
