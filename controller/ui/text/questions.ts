import type { ProjectKind } from '../../model/project-question';
import type { Question } from '../../model/result/question';

export const KIND_TITLES: Record<ProjectKind, string> = {
  'blind-spot': 'Blind spots: may a run pass without trying these?',
  records: 'Internal records: may faults change these?',
};

export const ofKind = (questions: Question[], kind: Question['kind']): Question[] =>
  questions.filter((question) => question.kind === kind);
