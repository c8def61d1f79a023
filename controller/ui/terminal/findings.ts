// What went wrong, as a compiler would say it: the harm, then the fault and the test, then what to do.
import { plural } from '../../analysis/wording/quantities';
import type { Finding, Question } from '../../model/result/question';
import type { RunResult } from '../../model/result/run';
import { earlierAnswer } from '../text/earlier-answer';
import { testsPhrase } from '../text/tests';
import { BLANK, command, type Line } from './lines';

const MOST_NAMED = 3;
const INDENT = 5;
const LABEL_WIDTH = 6;

/** A finding that asks nothing: its outcome is forbidden, or a service died with nothing else known. */
export function findingLines(finding: Finding, index: number, { decisions }: RunResult): Line[] {
  const { sentence, title, when, tests, executions, flaky, decision, replay } = finding;
  const reason = decisions.find(({ id }) => id === decision)?.reason;
  const others =
    executions.length > 1 ? [`and ${plural(executions.length - 1, 'other plan')}`] : [];
  return [
    ...titleLines(title ?? sentence, index),
    ...labelled('when', title && when ? [when, ...others] : others),
    ...labelled('in', tests ? [testsPhrase(tests)] : []),
    ...remarks([
      reason !== undefined && `Forbidden by decision ${decision}: ${reason}`,
      flaky && FLAKY,
    ]),
    command(replay, INDENT),
  ];
}

export function questionLines(question: Question, index: number): Line[] {
  const {
    id,
    text,
    cause,
    also = [],
    when,
    tests,
    testFailed,
    flaky = false,
    earlier = [],
  } = question;
  const some = (all: string[], rest: (count: number) => string): string[] =>
    all.length > MOST_NAMED ? [...all.slice(0, MOST_NAMED), rest(all.length - MOST_NAMED)] : all;
  return [
    ...titleLines(text, index),
    ...labelled('why', cause ? [cause] : []),
    ...labelled(
      'also',
      some(also, (count) => `and ${count} more, which heckler show ${id} lists`),
    ),
    ...labelled(
      'when',
      some(when, (count) => `and in ${plural(count, 'more way')}`),
    ),
    ...labelled('in', tests ? [testsPhrase(tests)] : []),
    ...labelled('was', earlier.slice(0, MOST_NAMED).map(earlierAnswer)),
    ...remarks([testFailed ? 'The test fails.' : 'The test passes all the same.', flaky && FLAKY]),
    command(`heckler decide ${id} allow|forbid --reason "..."`, INDENT),
  ];
}

const FLAKY = 'Flaky: a second run of the same plan ended differently.';

const titleLines = (title: string, index: number): Line[] => [
  ...(index > 0 ? [BLANK] : []),
  { text: `${index + 1}. ${title}`, indent: 2, style: 'bold' },
];

const labelled = (label: string, texts: string[]): Line[] =>
  texts.map((text, at) => ({
    text: `${(at === 0 ? label : '').padEnd(LABEL_WIDTH)}${text}`,
    indent: INDENT,
    hang: LABEL_WIDTH,
  }));

function remarks(sentences: (string | false)[]): Line[] {
  const text = sentences.filter((sentence) => sentence !== false).join(' ');
  return text === '' ? [] : [{ text, indent: INDENT, style: 'dim' }];
}
