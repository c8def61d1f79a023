import type { Lapse } from '../../analysis/upgrade/convert';
import { plural } from '../../analysis/wording/quantities';
import type { Upgrade, UpgradedDecision } from '../../app/upgrade/upgrade';
import { BLANK, bullets, type Line, section } from './lines';

const LAPSES: Record<Lapse, string> = {
  unknown: 'it could not be replayed',
  'no-longer-occurs': 'what was allowed no longer occurs',
  'unseen-harm': 'the closer comparison finds a harm that was not shown',
};

export function upgradeLines({ upgraded, decisions }: Upgrade): Line[] {
  if (!upgraded) return [{ text: 'This project is in the newest format already.' }];
  const lost = decisions.filter(({ keptIn }) => keptIn !== undefined);
  const sketched = decisions.filter((decision) => decision.sketched);
  const count = `${decisions.length - lost.length} of ${plural(decisions.length, 'decision')}`;
  return [
    ...section(
      'Repaired, and so forbidding whatever resembles the old outcome under the same faults',
      bullets(sketched.map(titleOf)),
    ),
    ...section(
      'Not carried over for these faults, which may be asked again',
      lost.flatMap(lostLines),
    ),
    BLANK,
    { text: `Upgraded to format 2, with ${count} whole. Commit heckler/.`, style: 'green' },
    { text: 'The new defaults see and try more, so the next run may have new questions.' },
  ];
}

const titleOf = ({ id, answer, by, reason }: UpgradedDecision): string =>
  `${id} (${answer}, by ${by}): ${reason}`;

const lostLines = (decision: UpgradedDecision): Line[] => [
  ...bullets([titleOf(decision)]),
  ...decision.lapsed.map((one) => ({ text: `${one.case}: ${LAPSES[one.lapse]}`, indent: 4 })),
  { text: `Its old file is now ${decision.keptIn}`, indent: 4, style: 'dim' },
];
