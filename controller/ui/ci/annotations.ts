import type { RunResult } from '../../model/result/run';
import { visibleLine } from '../text/visible-text';
import { type Problem, PROBLEM_TITLES, problemsOf } from './problems';

/** GitHub shows this many annotations of each level for a step, and drops the rest. */
const MOST_OF_A_LEVEL = 10;

const FAILING: Problem['kind'][] = ['error', 'finding', 'control'];

/** GitHub workflow commands, one a line. */
export function annotationsOf(result: RunResult): string[] {
  const problems = problemsOf(result);
  const errors = problems.filter(({ kind }) => FAILING.includes(kind));
  const warnings = problems.filter(({ kind }) => !FAILING.includes(kind));
  return [
    ...errors.slice(0, MOST_OF_A_LEVEL).map((problem) => annotation('error', problem)),
    ...warnings.slice(0, MOST_OF_A_LEVEL).map((problem) => annotation('warning', problem)),
  ];
}

function annotation(level: string, { kind, sentence, commands }: Problem): string {
  const lines = [sentence, ...commands].map((line) => visibleLine(line).replaceAll('%', '%25'));
  return `::${level} title=Heckler - ${PROBLEM_TITLES[kind]}::${lines.join('%0A')}`;
}
