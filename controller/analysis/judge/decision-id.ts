import type { Decision } from '../../model/decision';
import { fingerprint } from '../../model/fingerprint';
import { planId } from '../search/plan';
import { subjectId } from './subject';

type Identifying = Pick<Decision, 'answer' | 'by' | 'at' | 'subject' | 'cases'>;

/** For a new decision. It keeps that id when it is changed or upgraded. */
export const decisionId = ({ answer, by, at, subject, cases }: Identifying): string =>
  fingerprint([answer, by, at, subjectId(subject), cases.map(({ plan }) => planId(plan))]);
