import { plural } from '../../analysis/wording/quantities';
import type { Decided } from '../../app/decisions/decided';
import type { Line } from './lines';

export const decidedLines = (decided: Decided): Line[] =>
  linesUnder(`Recorded the decision ${decided.decision.id} in ${decided.decision.file}`, decided);

export const undecidedLines = (undecided: Decided): Line[] =>
  linesUnder(`Removed ${undecided.decision.file}, which said:`, undecided);

function linesUnder(title: string, { decision, others, cautions, result }: Decided): Line[] {
  return [
    { text: title, style: 'green' },
    { text: decision.requirement, indent: 2 },
    ...others.flatMap(({ id, file, requirement }): Line[] => [
      { text: `Recorded the decision ${id} in ${file}`, style: 'green' },
      { text: requirement, indent: 2 },
    ]),
    ...cautions.map((text): Line => ({ text: `Warning: ${text}`, style: 'yellow' })),
    ...(result ? [{ text: `${plural(result.questions.length, 'question')} open.` }] : []),
  ];
}
