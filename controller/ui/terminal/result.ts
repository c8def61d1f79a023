// A run as the terminal shows it: findings first, and the bound last.
import { retireCommand } from '../../analysis/judge/status';
import { plural } from '../../analysis/wording/quantities';
import { briefOperation, controlsSentence } from '../../analysis/wording/sentences';
import type { CaseResult } from '../../model/result/decision';
import type { RunResult, RunStatus } from '../../model/result/run';
import { ofKind } from '../text/questions';
import { findingLines, questionLines } from './findings';
import { BLANK, bullets, command, heading, type Line, section, type Style } from './lines';
import { projectQuestionLines } from './project-questions';

const MOST_LISTED = 12;

const STATUS_STYLES: Record<RunStatus, Style> = {
  error: 'red',
  failed: 'red',
  'needs-decision': 'yellow',
  incomplete: 'yellow',
  passed: 'green',
};

export function resultLines(result: RunResult): Line[] {
  const { findings, questions, executions, cases, decisions, warnings, audit } = result;
  const decided = findings.filter(({ question }) => question === undefined);
  const outcomes = ofKind(questions, 'outcome');
  const unknown = executions.filter(
    ({ verdict, id }) =>
      verdict === 'inconclusive' &&
      !cases.some((known) => known.execution === id && known.state === 'gone'),
  );
  return [
    ...section(
      `Findings (${decided.length})`,
      limited(decided, (finding, index) => findingLines(finding, index, result)),
    ),
    ...section(
      `Questions, the worst first: is this acceptable? (${outcomes.length})`,
      limited(outcomes, questionLines),
    ),
    ...offerLines(result),
    ...projectQuestionLines(questions, limited),
    ...section(
      'Blind spots that must be tried',
      bullets((result.mustBeTried ?? []).map(({ text, remedy }) => `${text} ${remedy}`)),
    ),
    ...survivorLines(result),
    ...section(
      `Inconclusive (${unknown.length})`,
      limited(unknown, ({ id, reasons = [] }) => bullets([`${id}: ${reasons.join(' ')}`])),
    ),
    ...section('Retained cases whose call is gone', goneLines(cases)),
    ...section(
      'Decisions to look at',
      bullets(
        decisions.flatMap(({ file, problem }) =>
          problem ? `${file} is ${problem.type}. ${problem.sentence}` : [],
        ),
      ),
    ),
    ...section(
      'Pruned plans that the audit found to differ (use --no-prune)',
      bullets(
        audit.differing.map(
          ({ execution, standIn }) => `${execution} differs from its stand-in ${standIn}`,
        ),
      ),
    ),
    ...section(
      'Warnings (--silence takes a rule or an id)',
      limited(warnings, ({ id, rule, sentence, evidence }) =>
        bullets([`${sentence} [${rule} ${id}, seen in ${evidence.execution}]`]),
      ),
    ),
    ...section(
      'Not intercepted',
      limited(result.notIntercepted, ({ from, to, reason }) =>
        bullets([`${from} → ${to}: ${reason}`]),
      ),
    ),
    ...section(
      'Seen, but never faulted',
      limited(result.notFaulted, (call) =>
        bullets([`${call.from} → ${call.to} ${briefOperation(call)}: ${call.reason}`]),
      ),
    ),
    ...section(
      'Pending (run the same command to go on)',
      limited(result.pendingPlans, ({ faults }) =>
        bullets([
          faults
            .map(({ from, to, label, kind }) => `${from} → ${to} ${label} [${kind}]`)
            .join(' + '),
        ]),
      ),
    ),
    ...baselineLines(result),
    ...section('Notes', bullets(result.notices)),
    BLANK,
    ...statusLines(result),
  ];
}

export function statusLines(result: RunResult): Line[] {
  const { status, headline, bound, pruned, audit, controls, questions, next } = result;
  const pruning =
    pruned + audit.sampled > 0
      ? ` ${plural(pruned, 'plan')} pruned, ${audit.sampled} audited.`
      : '';
  return [
    { text: `${status.toUpperCase()}: ${headline}`, style: STATUS_STYLES[status] },
    { text: `Controls: ${controlsSentence(controls)}` },
    { text: `Bound: ${bound.sentence}.${pruning}` },
    command(
      `Next: ${next}${questions.length > 0 ? `, or answer ${plural(questions.length, 'question')} with heckler review` : ''}`,
    ),
  ];
}

function baselineLines({ baseline, findings, questions }: RunResult): Line[] {
  const isNew = ({ executions }: { executions: string[] }): boolean =>
    executions.some((id) => baseline?.new.includes(id));
  const fresh = [
    ...findings.filter((it) => isNew(it) && !it.question).map(({ sentence }) => sentence),
    ...ofKind(questions, 'outcome')
      .filter(isNew)
      .map(({ id, text }) => `${id}: ${text}`),
  ];
  const listed = (sentences: string[]): Line[] => limited(sentences, (one) => bullets([one]));
  return [
    ...section('New since the baseline', listed(fresh)),
    ...section('Repaired since the baseline', listed(baseline?.repaired ?? [])),
  ];
}

const offerLines = ({ offer }: RunResult): Line[] =>
  offer ? [BLANK, { text: offer.sentence, indent: 2 }, command(offer.command, 2)] : [];

function survivorLines({ controls }: RunResult): Line[] {
  const survivors = controls.survivors.filter(({ waiver }) => waiver === undefined);
  return section(
    "Surviving controls: wrong observations that the test's checks accept",
    limited(survivors, ({ id, change, executions }) => [
      ...bullets([
        `${change}, in ${plural(executions.length, 'execution')} (first: ${executions[0]}). Add a check, or:`,
      ]),
      command(`heckler waive ${id} --reason "..."`, 4),
    ]),
  );
}

function goneLines(cases: CaseResult[]): Line[] {
  const retiring = retireCommand(cases);
  if (!retiring) return [];
  const gone = cases.filter(({ state }) => state === 'gone');
  return [
    ...limited(gone, ({ id, description }) => bullets([`${id}: ${description}`])),
    command(retiring, 4),
  ];
}

function limited<T>(items: T[], lines: (item: T, index: number) => Line[]): Line[] {
  const rest: Line[] =
    items.length > MOST_LISTED
      ? [
          {
            text: `… and ${items.length - MOST_LISTED} more: see heckler view.`,
            indent: 2,
            style: 'dim',
          },
        ]
      : [];
  return [...items.slice(0, MOST_LISTED).flatMap(lines), ...rest];
}

export function allQuestionLines(result: RunResult): Line[] {
  return [
    ...heading(`Open questions (${result.questions.length})`),
    ...ofKind(result.questions, 'outcome').flatMap(questionLines),
    ...offerLines(result),
    ...projectQuestionLines(result.questions),
    ...survivorLines(result),
    BLANK,
    ...statusLines(result),
  ];
}
