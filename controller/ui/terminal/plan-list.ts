import type { PlanList } from '../../app/run/list';
import { groupBy } from '../../model/group';
import { BLANK, type Line } from './lines';

export function planListLines({ calls, notices, sentence }: PlanList): Line[] {
  const groups = [...groupBy(calls, ({ testName }) => testName)].flatMap(
    ([testName, own]): Line[] => [
      ...(testName === undefined ? [] : [{ text: `"${testName}"`, style: 'bold' as const }]),
      ...own.map(({ description, kinds }) => ({
        text: `${description} [${kinds.join(', ')}]`,
        indent: testName === undefined ? 0 : 2,
        verbatim: true,
      })),
      BLANK,
    ],
  );
  return [...groups, ...notices.map((text) => ({ text: `- ${text}` })), { text: sentence }];
}
