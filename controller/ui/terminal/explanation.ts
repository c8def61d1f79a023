import { stripVTControlCharacters } from 'node:util';
import { plural } from '../../analysis/wording/quantities';
import type { Effect } from '../../model/outcome';
import { HEALTHY } from '../../model/plan';
import type { DecisionResult } from '../../model/result/decision';
import type { BareExplanation, Explanation } from '../../model/result/explanation';
import type { Question } from '../../model/result/question';
import { callsNearFault } from '../text/calls';
import { changedFirst } from '../text/effects';
import { BLANK, bullets, heading, type Line, quoted, section, type Style } from './lines';
import { meaningLines } from './project-questions';

type Call = Explanation['calls'][number];

const MOST_WAYS = 5;
const CHANGE_WIDTH = 9;
const STYLES: Record<Call['change'], Style | undefined> = {
  same: undefined,
  injected: 'red',
  added: 'green',
  changed: 'yellow',
  missing: 'yellow',
};

/** What came of it leads. How it came about follows. */
export function explanationLines(explanation: Explanation | BareExplanation): Line[] {
  const { question, decision } = explanation;
  return [
    ...(question ? questionLines(question) : []),
    ...('execution' in explanation
      ? executionLines(explanation)
      : bullets(decision ? [decision.requirement, whoDecided(decision)] : [])),
    BLANK,
  ];
}

function questionLines(question: Question): Line[] {
  const { id, kind, text, cause, also = [], when, remedy } = question;
  const more = when.length - MOST_WAYS;
  return [
    ...heading(`Question ${id}: ${text}`),
    ...bullets(when.slice(0, MOST_WAYS).map((clause) => `when ${clause}`)),
    ...bullets(more > 0 ? [`and in ${plural(more, 'more way')}, which --json lists`] : []),
    ...(remedy ? [{ text: remedy, indent: 2 }] : []),
    ...section(`${cause} An answer is also about these outcomes`, bullets(also)),
    ...(kind === 'outcome' ? [] : meaningLines(question)),
  ];
}

const whoDecided = ({ by, file, reason }: DecisionResult): string =>
  `${by} decided, in ${file}: ${reason}`;

function executionLines(explanation: Explanation): Line[] {
  const { decision, execution, calls, effects, excuses = [], testOutput = '' } = explanation;
  const { id, verdict, test, failedChecks, sentence, reasons = [], otherEndings = [] } = execution;
  const width = Math.max(0, ...effects.map(({ name }) => name.length));
  const near = execution.id === HEALTHY ? calls : callsNearFault(calls);
  const more = calls.length - near.length;
  return [
    ...section(
      'Effects',
      changedFirst(effects).flatMap((effect) => effectLines(effect, width)),
    ),
    ...heading(
      `Execution ${id}: ${verdict}; the test ${execution.standIn ? `ran only for ${execution.standIn}, which has the same outcome` : test}${failedChecks ? ` (${failedChecks.join('; ')})` : ''}`,
    ),
    { text: sentence, indent: 2 },
    ...bullets([...reasons, ...otherEndings, ...(decision ? [whoDecided(decision)] : [])]),
    ...section('Calls, against the healthy execution', near.map(callLine)),
    ...bullets(more > 0 ? [`and ${plural(more, 'more call')}, which --json lists`] : []),
    ...section(
      'Differences that are set aside',
      bullets(excuses.map(({ about, because, basis }) => `${about}: ${because} (${basis})`)),
    ),
    ...section("The end of the test's output", quoted(stripVTControlCharacters(testOutput))),
  ];
}

function injectionAt({ from, to, result, dependency, fault, held }: Call): string | undefined {
  if (held)
    return `held while ${fault ? 'other work passed it' : 'the second request ran'}, then ${result}`;
  if (fault?.forcesOrder) return `${fault.kind}: the first request got ${result}`;
  const answered = dependency ? `${to} answered ${dependency}, ` : '';
  return fault && `${fault.kind}, ${fault.phase} the work: ${answered}${from} got ${result}`;
}

function callLine(call: Call): Line {
  const { change, from, to, label, result, healthy, second } = call;
  const injection = injectionAt(call);
  const difference =
    healthy === result ? `${result} with another body` : `${result} instead of ${healthy}`;
  const what =
    injection ??
    (change === 'changed' ? difference : change === 'missing' ? 'did not happen' : result);
  return {
    text: `${(second ? 'second' : change).padEnd(CHANGE_WIDTH)}${from} → ${to} ${label}: ${what}`,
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
