// What a decision is given when it is made: its id, and what it says must change.
import type { Decision } from '../../model/decision';
import { fingerprint } from '../../model/fingerprint';
import { planId } from '../search/plan';
import { subjectId } from './subject';

type Identifying = Pick<Decision, 'answer' | 'by' | 'at' | 'subject' | 'cases'>;

/** For a new decision. It keeps that id when it is changed or upgraded. */
export const decisionId = ({ answer, by, at, subject, cases }: Identifying): string =>
  fingerprint([answer, by, at, subjectId(subject), cases.map(({ plan }) => planId(plan))]);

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
