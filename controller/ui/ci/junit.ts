import type { ExecutionResult, Verdict } from '../../model/result/execution';
import type { RunResult } from '../../model/result/run';
import { describeFaults } from '../text/plans';
import { visibleLine } from '../text/visible-text';
import { type Problem, PROBLEM_TITLES, problemsOf } from './problems';

type Element = 'failure' | 'error' | 'skipped';

interface TestCase {
  group: string;
  name: string;
  ms?: number;
  /** Absent when it passed. */
  outcome?: { element: Element; type: string; lines: string[] };
}

// An open question fails the job, so a reader of the report must not see it green.
const VERDICT_ELEMENTS: Partial<Record<Verdict, Element>> = {
  forbidden: 'failure',
  failed: 'failure',
  question: 'failure',
  inconclusive: 'error',
};

/** The problems that no execution's verdict shows. */
const PROBLEM_ELEMENTS: Partial<Record<Problem['kind'], Element>> = {
  error: 'error',
  control: 'failure',
  'blind-spot': 'failure',
  records: 'failure',
  case: 'error',
};

/** One test case for each plan, and one for each problem of the run as a whole. */
export function junitOf(result: RunResult): string {
  const cases: TestCase[] = [
    ...result.executions.map((execution) => executionCase(execution, result)),
    ...result.pendingPlans.map(({ id, faults }): TestCase => ({
      group: faults[0]?.to ?? 'run',
      name: `${describeFaults(faults)} [${id}]`,
      outcome: { element: 'skipped', type: 'pending', lines: ['This plan has not run.'] },
    })),
    ...problemsOf(result).flatMap(problemCase),
  ];
  const count = (element: Element): number =>
    cases.filter(({ outcome }) => outcome?.element === element).length;
  const totals = attributes({
    name: 'heckler',
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    time: cases.reduce((sum, { ms = 0 }) => sum + Math.round(ms), 0) / 1000,
  });
  const more = attributes({ skipped: count('skipped'), timestamp: result.provenance.startedAt });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} ${more}>`,
    '    <properties>',
    `      <property ${attributes({ name: 'status', value: result.status })}/>`,
    `      <property ${attributes({ name: 'bound', value: result.bound.sentence })}/>`,
    `      <property ${attributes({ name: 'headline', value: result.headline })}/>`,
    '    </properties>',
    ...cases.map(caseXml),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}

function executionCase(execution: ExecutionResult, { questions }: RunResult): TestCase {
  const { id, faults, verdict, sentence, reasons = [], failedChecks = [], replay } = execution;
  const element = VERDICT_ELEMENTS[verdict];
  const question = questions.find((open) => open.id === execution.question);
  const lines = [
    sentence,
    ...reasons,
    ...failedChecks.map((check) => `Failed check: ${check}`),
    replay,
    ...(question ? [question.text, ...question.options.map(({ command }) => command)] : []),
  ];
  return {
    group: faults[0]?.to ?? 'run',
    name: faults.length === 0 ? id : `${describeFaults(faults)} [${id}]`,
    ms: execution.durationMs,
    outcome: element && { element, type: verdict, lines },
  };
}

function problemCase({ kind, sentence, commands }: Problem): TestCase[] {
  const element = PROBLEM_ELEMENTS[kind];
  if (!element) return [];
  const outcome = { element, type: kind, lines: [sentence, ...commands] };
  return [{ group: 'run', name: `${PROBLEM_TITLES[kind]}: ${sentence}`, outcome }];
}

function caseXml({ group, name, ms = 0, outcome }: TestCase): string {
  const named = attributes({ classname: `heckler.${group}`, name, time: Math.round(ms) / 1000 });
  if (!outcome) return `    <testcase ${named}/>`;
  const { element, type, lines } = outcome;
  const described = attributes({ message: lines[0] ?? '', ...(element !== 'skipped' && { type }) });
  return [
    `    <testcase ${named}>`,
    `      <${element} ${described}>${lines.map(xmlText).join('\n')}</${element}>`,
    '    </testcase>',
  ].join('\n');
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${xmlText(String(value))}"`)
    .join(' ');
}

function xmlText(text: string): string {
  return visibleLine(text)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;');
}
