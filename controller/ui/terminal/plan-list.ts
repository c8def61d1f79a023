import { plural } from '../../analysis/wording/quantities';
import type { PlanList } from '../../app/run/list';
import { groupBy } from '../../model/group';
import { BLANK, bullets, type Line } from './lines';

/** With the sentence above them, they fit on one screen. */
const MOST_REQUESTS = 12;

export function planListLines({ calls, requests, notices, sentence }: PlanList): Line[] {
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
  return [
    { text: sentence },
    BLANK,
    ...requestLines(requests),
    BLANK,
    ...groups,
    ...bullets(notices, 0),
  ];
}

function requestLines(requests: PlanList['requests']): Line[] {
  const rest = requests.slice(MOST_REQUESTS);
  const sum = (key: 'plans' | 'calls'): number => rest.reduce((all, it) => all + it[key], 0);
  const more = {
    request: plural(rest.length, 'more request'),
    plans: sum('plans'),
    calls: sum('calls'),
  };
  const rows = [...requests.slice(0, MOST_REQUESTS), ...(rest.length > 0 ? [more] : [])];
  return [
    { text: 'Plans  Calls  Request', style: 'bold' },
    ...rows.map(({ plans, calls, request }) => ({
      text: `${String(plans).padStart(5)}  ${String(calls).padStart(5)}  ${request}`,
      verbatim: true,
    })),
  ];
}
