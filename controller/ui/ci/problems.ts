import type { ProjectKind } from '../../model/project-question';
import type { RunResult } from '../../model/result/run';

/** Something that keeps a run from passing. */
export interface Problem {
  kind: 'error' | 'finding' | 'control' | 'question' | ProjectKind | 'case' | 'inconclusive';
  sentence: string;
  /** The commands that reproduce or settle it. */
  commands: string[];
  /** The baseline did not have it. */
  isNew?: boolean;
}

export const PROBLEM_TITLES: Record<Problem['kind'], string> = {
  error: 'Could not run',
  finding: 'Finding',
  control: 'Surviving control',
  question: 'Open question',
  'blind-spot': 'Blind spot',
  records: 'Internal records',
  case: 'Case not replayed',
  inconclusive: 'Inconclusive execution',
};

const marked = (sentence: string, flaky = false): string =>
  flaky ? `${sentence} (flaky)` : sentence;

/** Worst first. */
export function problemsOf(result: RunResult): Problem[] {
  const problem = (kind: Problem['kind'], sentence: string, ...commands: string[]): Problem => ({
    kind,
    sentence,
    commands,
  });
  const fresh = new Set(result.baseline?.new);
  const isNew = (executions: string[]): boolean => executions.some((id) => fresh.has(id));
  return [
    ...(result.error ? [problem('error', `${result.error.message} ${result.error.next}`)] : []),
    ...result.findings.map(({ sentence, flaky, replay, executions, question }) => ({
      ...problem('finding', marked(sentence, flaky), replay),
      // An undecided failure is new once, as its question.
      isNew: question === undefined && isNew(executions),
    })),
    ...result.controls.survivors
      .filter(({ waiver }) => waiver === undefined)
      .map(({ id, change }) =>
        problem(
          'control',
          `The test's checks accept a wrong observation: ${change}`,
          `heckler waive ${id} --reason TEXT`,
        ),
      ),
    ...result.questions.map((question) => {
      const { kind, cause, also = [], when, remedy = '', flaky, options, executions } = question;
      const text = [question.text, ...(cause ? [cause, 'Also:', ...also] : [])].join(' ');
      const commands = options.map(({ command }) => command);
      return kind === 'outcome'
        ? {
            ...problem('question', marked(`${text} When: ${when.join('; ')}`, flaky), ...commands),
            isNew: isNew(executions),
          }
        : problem(kind, `${text} ${remedy}`.trim(), ...commands);
    }),
    ...(result.mustBeTried ?? []).map(({ text, remedy }) =>
      problem('blind-spot', `${text} It was decided that this must be tried. ${remedy}`),
    ),
    ...result.cases
      .filter(({ state }) => state === 'gone')
      .map(({ id, description }) =>
        problem(
          'case',
          `Its call no longer happens: ${description}`,
          `heckler retire ${id} --reason TEXT`,
        ),
      ),
    ...result.executions
      .filter(({ verdict }) => verdict === 'inconclusive')
      .map(({ sentence, replay }) => problem('inconclusive', sentence, replay)),
  ];
}
