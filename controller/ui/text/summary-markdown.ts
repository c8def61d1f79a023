import { listOf } from '../../analysis/wording/quantities';
import { controlsSentence } from '../../analysis/wording/sentences';
import { NOT_RECORDED, type Summary } from '../../app/summarise';
import { groupBy } from '../../model/group';
import type { DecisionResult } from '../../model/result/decision';
import { markdownCode as code, markdownText as text } from './markdown-text';
import { visibleText } from './visible-text';

const CHANGES = { app: 'the app', test: 'the test', both: 'the app and the test' };

export function summaryMarkdown(summary: Summary): string {
  const {
    status,
    headline,
    decisions,
    openQuestions,
    controls,
    bound,
    outside,
    nextExperiment,
    notices,
  } = summary;
  const sections: [string, string | false][] = [
    ['Original request', noted(summary.request)],
    [
      'Refined requirements',
      decisions.length === 0 ? NOT_RECORDED : decisions.map(requirement).join('\n'),
    ],
    [
      'Open questions',
      openQuestions.length > 0 &&
        list(openQuestions.map(({ id, text: asked }) => `${code(id)} ${text(asked)}`)),
    ],
    ['Assumptions', noted(summary.assumptions)],
    ['Decisions', decisions.length === 0 ? NOT_RECORDED : decisionTable(decisions)],
    ['Changes to the app and the test', noted(summary.changes)],
    ['Retained cases', casesOf(summary)],
    [
      'Controls',
      [
        controlsSentence(controls),
        list(
          controls.survivors.map(({ change, waiver }) =>
            text(`${change}: ${waiver === undefined ? 'survived' : `waived (${waiver})`}`),
          ),
        ),
      ]
        .join('\n\n')
        .trim(),
    ],
    ['Ordinary test suite', suiteOf(summary)],
    ['Bound', `${text(bound.sentence)}.`],
    ['Outside the bound', list([...outside.map(({ sentence }) => sentence), ...notices].map(text))],
    [
      'Next experiment',
      nextExperiment === null ? 'None within what Heckler can do.' : code(nextExperiment),
    ],
    ['Provenance', provenanceOf(summary)],
  ];
  return [
    '# Heckler summary',
    `**${status}.** ${text(headline)}`,
    ...(summary.suite && !['passed', 'not run'].includes(summary.suite.result)
      ? ['The ordinary test suite does not pass.']
      : []),
    ...(summary.outdated
      ? ['The project has changed since this run: run it again before relying on this.']
      : []),
    ...sections.flatMap(([title, body]) => (body === false ? [] : [`## ${title}`, body])),
  ].join('\n\n');
}

const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

const noted = (texts: Summary['request']): string =>
  texts === NOT_RECORDED ? texts : list(texts.map(text));

const requirement = (decision: DecisionResult, index: number): string =>
  `${index + 1}. **${text(decision.reason)}** ${text(decision.requirement)}`;

function decisionTable(decisions: DecisionResult[]): string {
  const rows = decisions.map(({ id, answer, by, agent, at, change, edited, problem }, index) => {
    const cells = [
      String(index + 1),
      id,
      answer,
      agent ? `${by}, through ${agent}` : by,
      edited ? 'edited by hand' : at.slice(0, 10),
      change ? CHANGES[change] : 'nothing',
      problem?.type ?? 'current',
    ];
    return `| ${cells.map(text).join(' | ')} |`;
  });
  return [
    '| Requirement | Id | Answer | By | On | Must change | State |',
    `|${' --- |'.repeat(7)}`,
    ...rows,
  ].join('\n');
}

function casesOf({ cases }: Summary): string {
  if (cases.length === 0) return 'None.';
  const counts = [...groupBy(cases, ({ state }) => state)].map(
    ([state, group]) => `${group.length} ${state}`,
  );
  return `${listOf(counts)}.\n\n${list(cases.map(({ id, description, state }) => `${code(id)} ${text(description)}: ${state}`))}`;
}

function suiteOf({ suite }: Summary): string {
  if (!suite) return `${NOT_RECORDED}: set ${code('suite')} in heckler.yaml.`;
  const output = suite.output ? `\n\n${visibleText(suite.output).replace(/^/gm, '    │ ')}` : '';
  return `${code(suite.command)}: ${suite.result}.${output}`;
}

function provenanceOf({
  provenance: { commit, dirty, testCommand, version, mode, startedAt },
  run,
  digest,
}: Summary): string {
  return list([
    `Run ${code(run)}, started ${text(startedAt)}, by Heckler ${text(version)} in ${mode} mode`,
    commit === null
      ? `Commit: ${NOT_RECORDED}`
      : `Commit ${code(commit)}${dirty ? ', with uncommitted changes' : ''}`,
    `Test: ${code(testCommand)}`,
    digest === undefined
      ? `Digest: ${NOT_RECORDED}`
      : `Digest ${code(digest)}, which ${code('heckler verify')} checks`,
  ]);
}
