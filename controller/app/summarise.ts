import { lastLines } from '../../wire/last-lines';
import { type Limit, limitsOf } from '../analysis/judge/limits';
import { argumentsOf, commandText } from '../config/command';
import type { UserCommand } from '../config/schema';
import type { Note } from '../model/decision';
import type { TestResult } from '../model/execution';
import type { Invocation } from '../model/invocation';
import type { RunResult } from '../model/result/run';
import type { CommandScope, Context } from '../runtime/context';
import { chooseMode } from '../runtime/execution/start-stack';
import { withFleet } from '../runtime/fleet/fleet';
import { readNotes } from '../store/notes';
import { sourceOf } from '../store/provenance';
import { contextOf, over } from './context';
import { judgeRun, standingRun } from './judged-runs';

export const NOT_RECORDED = 'not recorded';

type Recorded = string[] | typeof NOT_RECORDED;

export interface Summary extends Pick<
  RunResult,
  | 'formatVersion'
  | 'status'
  | 'headline'
  | 'run'
  | 'bound'
  | 'pending'
  | 'decisions'
  | 'cases'
  | 'controls'
  | 'notices'
  | 'provenance'
  | 'digest'
  | 'next'
> {
  request: Recorded;
  requirements: string[];
  assumptions: Recorded;
  changes: Recorded;
  openQuestions: { id: string; text: string }[];
  /** The project's files have changed since the run that this is about. */
  outdated: boolean;
  /** Null when none is configured. */
  suite: { command: string; result: TestResult | 'not run'; output?: string } | null;
  outside: Limit[];
  nextExperiment: string | null;
}

export async function summarise(
  scope: CommandScope,
  given: Invocation,
  { runSuite }: { runSuite: boolean },
): Promise<Summary> {
  const run = standingRun(scope.root);
  const context = contextOf(scope, over(run.header.invocation, given));
  const { root, config } = context;
  const { result } = judgeRun(root, run);
  const notes = readNotes(root);
  const noted = (kind: Note['kind']): Recorded => {
    const texts = notes.filter((note) => note.kind === kind).map(({ text }) => text);
    return texts.length > 0 ? texts : NOT_RECORDED;
  };
  const outside = limitsOf(run.header, run.executions, result);
  const nextExperiment = outside.find(({ experiment }) => experiment)?.experiment ?? null;
  const {
    formatVersion,
    status,
    headline,
    bound,
    pending,
    decisions,
    cases,
    controls,
    notices,
    provenance,
    digest,
  } = result;
  const suite =
    config.suite === undefined ? null : await suiteResult(config.suite, context, runSuite);
  const suiteFails = suite !== null && suite.result !== 'passed' && suite.result !== 'not run';
  const onward = suiteFails ? suite.command : nextExperiment;
  return {
    formatVersion,
    status: suiteFails && status !== 'error' ? 'failed' : status,
    headline,
    run: result.run,
    outdated: sourceOf(root, config) !== run.header.source,
    request: noted('request'),
    requirements: decisions.map(({ requirement }) => requirement),
    assumptions: noted('assumption'),
    changes: noted('change'),
    decisions,
    openQuestions: result.questions.map(({ id, text }) => ({ id, text })),
    cases,
    controls,
    suite,
    bound,
    pending,
    outside,
    nextExperiment,
    notices,
    provenance,
    digest,
    next: status === 'passed' ? (onward ?? result.next) : result.next,
  };
}

async function suiteResult(
  suite: UserCommand,
  context: Context,
  runSuite: boolean,
): Promise<Summary['suite']> {
  const command = commandText(suite);
  if (!runSuite) return { command, result: 'not run' };
  return withFleet(await chooseMode(context.config), context, async (fleet) => {
    const worker = await fleet.start(1);
    await worker.reset();
    const { code, timedOut, output } = await worker.run(argumentsOf(suite));
    const result = timedOut ? 'timed-out' : code === 0 ? 'passed' : 'failed';
    return {
      command: worker.redactor.text(command),
      result,
      output: worker.redactor.text(lastLines(output, 15)),
    };
  });
}
