import type { Decision } from '../../model/decision';

/** What must change, given in how many of an answer's plans the test failed. */
export function impliedChange(
  answer: Decision['answer'],
  failed: number,
  total: number,
): Decision['change'] {
  if (answer === 'forbid') return failed === total ? 'app' : 'both';
  return failed > 0 ? 'test' : undefined;
}

/** The same, for an answer about these cases. */
export function changeFor({
  answer,
  cases,
}: Pick<Decision, 'answer' | 'cases'>): Decision['change'] {
  const failed = cases.filter(({ test }) => test.result !== 'passed');
  return impliedChange(answer, failed.length, cases.length);
}
