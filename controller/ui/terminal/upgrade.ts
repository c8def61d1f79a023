import { plural } from '../../analysis/wording/quantities';
import type { Upgrade } from '../../app/upgrade';
import { BLANK, bullets, type Line, section } from './lines';

export function upgradeLines({ upgraded, decisions }: Upgrade): Line[] {
  if (!upgraded) return [{ text: 'This project is in the newest format already.' }];
  const sketched = (wanted: string): Line[] =>
    bullets(
      decisions
        .filter(({ sketched, answer }) => sketched && answer === wanted)
        .map(({ id, by, reason }) => `${id} (by ${by}): ${reason}`),
    );
  const count = plural(decisions.length, 'decision');
  return [
    ...section(
      'These forbid whatever resembles their outcome under the same faults',
      sketched('forbid'),
    ),
    ...section(
      'These are asked again if the next run finds more than they showed',
      sketched('allow'),
    ),
    BLANK,
    { text: `Upgraded the project, with ${count}. Commit the changes.`, style: 'green' },
  ];
}
