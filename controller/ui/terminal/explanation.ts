import { stripVTControlCharacters } from 'node:util';
import type { Effect } from '../../model/outcome';
import type { Explanation } from '../../model/result/explanation';
import { BLANK, bullets, heading, type Line, quoted, section, type Style } from './lines';

type Call = Explanation['calls'][number];

const CHANGE_WIDTH = 9;
const STYLES: Record<Call['change'], Style | undefined> = {
  same: undefined,
  injected: 'red',
  added: 'green',
  changed: 'yellow',
  missing: 'yellow',
};

export function explanationLines({
  question,
  decision,
  execution,
  calls,
  effects,
  testOutput = '',
}: Explanation): Line[] {
  const { id, verdict, test, failedChecks, sentence, reasons = [], otherEndings = [] } = execution;
  const width = Math.max(0, ...effects.map(({ name }) => name.length));
  return [
    ...(question
      ? [
          ...heading(`Question ${question.id}: ${question.text}`),
          ...bullets(question.when.map((clause) => `when ${clause}`)),
        ]
      : []),
    ...heading(
      `Execution ${id}: ${verdict}; the test ${test}${failedChecks ? ` (${failedChecks.join('; ')})` : ''}`,
    ),
    { text: sentence, indent: 2 },
    ...bullets([...reasons, ...otherEndings]),
    ...bullets(decision ? [`${decision.by} decided, in ${decision.file}: ${decision.reason}`] : []),
    ...section('Calls, against the healthy execution', calls.map(callLine)),
    ...section(
      'Effects',
      effects.flatMap((effect) => effectLines(effect, width)),
    ),
    ...section("The end of the test's output", quoted(stripVTControlCharacters(testOutput))),
    BLANK,
  ];
}

function callLine({ change, from, to, label, result, healthy, dependency, fault }: Call): Line {
  const injection =
    fault &&
    `${fault.kind}, ${fault.phase} the work: ${dependency ? `${to} answered ${dependency}, ` : ''}${from} got ${result}`;
  const difference =
    healthy === result ? `${result} with another body` : `${result} instead of ${healthy}`;
  const what =
    injection ??
    (change === 'changed' ? difference : change === 'missing' ? 'did not happen' : result);
  return {
    text: `${change.padEnd(CHANGE_WIDTH)}${from} → ${to} ${label}: ${what}`,
    indent: 2,
    style: STYLES[change],
    hang: CHANGE_WIDTH,
  };
}

function effectLines({ name, value, healthy, change, details }: Effect, width: number): Line[] {
  const against = change === 'same' ? '' : `  (healthy: ${healthy})`;
  return [
    {
      text: `${name.padEnd(width)}  ${value}${against}`,
      indent: 2,
      style: change === 'same' ? undefined : 'yellow',
    },
    ...details.map((text): Line => ({
      text,
      indent: width + 6,
      style: 'dim',
    })),
  ];
}
