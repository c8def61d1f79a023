import type { RunResult } from '../../model/result/run';
import { markdownCode, markdownText } from '../text/markdown-text';
import { countStates, plansOf, STATE_NAMES, STATUS_NAMES } from '../text/plans';
import { type Problem, PROBLEM_TITLES, problemsOf } from './problems';

/** Keeps the summary readable, and far below GitHub's limit of 1 MiB. */
const MOST_IN_A_SECTION = 25;

export function jobSummaryOf(result: RunResult): string {
  const problems = problemsOf(result);
  const blindSpots = result.notIntercepted.map(
    ({ from, to, reason }) => `${from} to ${to}: ${reason}`,
  );
  const blocks = [
    `## Heckler: ${STATUS_NAMES[result.status]}`,
    ...sinceBaseline(result, problems),
    markdownText(result.headline),
    `Bound: ${markdownText(result.bound.sentence)}.`,
    ...countsTable(result),
    ...Object.entries(PROBLEM_TITLES).flatMap(([kind, title]) =>
      section(title, problems.filter((it) => it.kind === kind && !it.isNew).map(problemItem)),
    ),
    ...section(
      'Warning',
      result.warnings.map(({ sentence }) => markdownText(sentence)),
    ),
    ...section('Notice', result.notices.map(markdownText)),
    ...section('Not intercepted', blindSpots.map(markdownText)),
    `Next: ${markdownCode(result.next)}`,
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** What the reviewer of a change wants to know first. */
function sinceBaseline({ baseline }: RunResult, problems: Problem[]): string[] {
  if (!baseline) return [];
  const fresh = problems.filter(({ isNew }) => isNew);
  const name = `the baseline${baseline.commit ? ` of ${baseline.commit.slice(0, 7)}` : ''}`;
  return [
    ...section(`New since ${name}`, fresh.map(problemItem)),
    ...(fresh.length === 0 ? [`No harmful outcome is new since ${name}.`] : []),
    ...section('Repaired', baseline.repaired.map(markdownText)),
    baseline.onlyChanged ? '### This search, of new and changed calls only' : '### This search',
  ];
}

function countsTable(result: RunResult): string[] {
  const counts = countStates(plansOf(result));
  if (counts.length === 0) return [];
  const rows = counts.map(([state, count]) => `| ${STATE_NAMES[state]} | ${count} |`);
  return [['| Plans | Count |', '| --- | ---: |', ...rows].join('\n')];
}

function problemItem({ sentence, commands }: Problem): string {
  return [markdownText(sentence), ...commands.map(markdownCode)].join('\n  - ');
}

function section(title: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const shown = items.slice(0, MOST_IN_A_SECTION);
  if (shown.length < items.length) shown.push(`and ${items.length - shown.length} more`);
  return [`### ${title} (${items.length})`, shown.map((item) => `- ${item}`).join('\n')];
}
