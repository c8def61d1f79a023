import { plural } from '../../analysis/wording/quantities';
import type { Decided } from '../../app/decisions/decide';
import type { Line } from './lines';

export function decidedLines({ decision, cautions, result }: Decided): Line[] {
  return [
    { text: `Recorded the decision ${decision.id} in ${decision.file}`, style: 'green' },
    { text: decision.requirement, indent: 2 },
    ...cautions.map((text): Line => ({ text: `Warning: ${text}`, style: 'yellow' })),
    { text: `${plural(result.questions.length, 'question')} open.` },
  ];
}
