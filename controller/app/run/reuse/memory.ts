// What earlier searches have found, and how much of it still holds. A stopped search goes on, and a
// finished one is spared, by the same rule: nothing that took part in an execution has changed.
import type { Stack } from '../../../../wire/stack';
import { Coverage } from '../../../analysis/judge/coverage';
import { outcomeId } from '../../../analysis/outcome/outcome-id';
import { ingredientsOf } from '../../../analysis/reuse/ingredients';
import { Validity } from '../../../analysis/reuse/validity';
import { isConclusive } from '../../../analysis/search/plan';
import { ownHealthy } from '../../../analysis/suite/healthy';
import { commandText } from '../../../config/command';
import type { Decision } from '../../../model/decision';
import type { Execution } from '../../../model/execution';
import { compare } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import type { ProjectAnswer } from '../../../model/project-question';
import type { ListedUnit, Remembered } from '../../../model/remembered';
import type { TestPart } from '../../../model/suite';
import type { Context } from '../../../runtime/context';
import type { LearnedSuite } from '../../../runtime/healthy/learn-suite';
import { readDecisions } from '../../../store/decisions';
import { readProjectAnswers } from '../../../store/project-answers';
import { followed, ProjectFiles } from '../../../store/project-files';
import { readableRuns, type StoredRun } from '../../../store/runs';
import { hecklerBuild, inheritedVariables } from '../../../store/surroundings';
import {
  findBaseline,
  type Search,
  searchesLike,
  type SearchIdentity,
  stoppedRuns,
} from './earlier-searches';
import { searchKey } from './options';

export interface Reusable {
  execution: Execution;
  from: StoredRun;
}

export class Memory {
  readonly identity: SearchIdentity;
  /** Sentences for the result. */
  readonly notices: string[] = [];
  readonly stopped: StoredRun[];
  baseline?: Search;
  /** Today's, as last measured. */
  measured: Pick<Remembered, 'ingredients' | 'outputs' | 'printedTo' | 'units'> = {
    outputs: [],
    units: [],
  };
  private readonly files: ProjectFiles;
  private decided?: [Decision[], ProjectAnswer[]];
  private latestOutcomes?: Map<string, string>;

  /** Before the stack starts, so that an edit from then on is noticed. */
  constructor(
    private readonly context: Context,
    mode: Stack['kind'],
    private readonly narrowed = false,
  ) {
    const { root, config } = context;
    this.identity = { key: searchKey(root, config, mode), heckler: hecklerBuild() };
    this.files = new ProjectFiles(root, config, mode === 'local');
    this.stopped = config.resume ? stoppedRuns(root, narrowed || config.changed) : [];
    if (!config.resume && !config.changed) return;

    const { baseline, flaw, hasOthers } = findBaseline(root, this.identity);
    this.baseline = baseline;
    if (flaw) this.ignoreBaseline(flaw);
    else if (hasOthers) this.ignoreOthers();
    else if (!baseline && config.changed)
      this.warn('There is no baseline yet, so --changed searches everything, and saves one.');
  }

  get onlyChanged(): boolean {
    return this.context.config.changed && this.baseline !== undefined;
  }

  /** A file of code that has changed since the command began. */
  get edited(): string | undefined {
    return this.files.edited;
  }

  /** The newest stopped search of the very same code, even if it has finished nothing. */
  get unchangedStopped(): StoredRun | undefined {
    return this.searches.find((it) => it.run.state === 'stopped' && this.validityOf(it).isUnchanged)
      ?.run;
  }

  ignoreBaseline(why: string): void {
    this.baseline = undefined;
    this.warn(`The baseline in .heckler/baseline is ignored, because ${why}.${this.consequence}`);
  }

  /** Until the tests have run, `expected` are the files that they will probably write again. */
  measure(stack: Stack, units: ListedUnit[], expected: string[] = []): void {
    const { config } = this.context;
    const { root } = this.files;
    const services = Object.entries(stack.makeUp).map(([name, makeUp]) => {
      const [runsFrom, builtFrom] = [makeUp.runsFrom, makeUp.builtFrom];
      const paths = { runsFrom: runsFrom.map(followed), builtFrom: builtFrom.map(followed) };
      return [name, { ...makeUp, ...paths }] as const;
    });
    const places = services.flatMap(([, { runsFrom }]) => runsFrom);
    const { files, outputs } = this.files.withoutOutputs(places, expected);
    const survey = files && {
      ...{ root, files, services: Object.fromEntries(services) },
      areLocal: stack.kind === 'local',
      variables: inheritedVariables(root),
      testCommand: commandText(config.test ?? ''),
    };
    const listed = units.flatMap(({ file }) => file ?? []);
    const ingredients =
      survey && this.edited === undefined ? ingredientsOf(survey, listed) : undefined;
    this.measured = { ingredients, outputs, units, printedTo: [...this.files.printedTo] };
  }

  validityOf({ run, remembered }: Search): Validity {
    const { allowOutside } = this.context.config;
    return new Validity(run, remembered, { ...this.measured, allowOutside });
  }

  /** What today's decisions say of a suite with these healthy executions. */
  coverageOf(healthy: Execution, tests?: TestPart[]): Coverage {
    const { root } = this.context;
    this.decided ??= [readDecisions(root), readProjectAnswers(root)];
    return new Coverage(this.decided[0], healthy, tests, this.decided[1]);
  }

  /** By id, the executions that still hold for a suite as it is today. */
  reusable(suite: LearnedSuite, roles: Remembered['roles']): Map<string, Reusable> {
    const { searches } = this;
    const coverage = this.coverageOf(suite.healthy.execution, suite.tests);
    const healthyNow = (testName?: string): Execution | undefined =>
      suite.tests ? ownHealthy(suite, { testName }) : suite.healthy.execution;
    const found = searches.flatMap((search) =>
      this.validityOf(search)
        .reusable(healthyNow, roles)
        .filter((execution) => coverage.verdictOf(execution).verdict !== 'inconclusive')
        .filter((execution) => !this.isContradicted(execution))
        .map((execution) => ({ execution, from: search.run })),
    );
    const byId = new Map(found.toReversed().map((it) => [it.execution.id, it]));
    // A screened plan's verdict is that of another execution.
    return new Map(
      [...byId].filter(([, { execution }]) => byId.has(execution.standIn ?? execution.id)),
    );
  }

  /** Newest first. */
  private get searches(): Search[] {
    const { baseline, identity, stopped, context } = this;
    const all = [...searchesLike(identity, stopped), ...(baseline ? [baseline] : [])];
    return uniqueBy(context.config.resume ? all : [], ({ run }) => run.header.id).sort((a, b) =>
      compare(b.run.header.id, a.run.header.id),
    );
  }

  /** A later run, such as a replay, may have seen its plan end otherwise. */
  private isContradicted(execution: Execution): boolean {
    const oldest = (): string => this.searches.at(-1)?.run.header.id ?? '';
    this.latestOutcomes ??= latestOutcomes(this.context.root, oldest());
    const latest = this.latestOutcomes.get(execution.id);
    return latest !== undefined && latest !== endingOf(execution);
  }

  private ignoreOthers(): void {
    const why = 'it was saved with another test command or other options';
    if (this.narrowed && !this.context.config.changed) return;
    this.ignoreBaseline(why);
  }

  private get consequence(): string {
    return this.context.config.changed ? ' So --changed searches everything.' : '';
  }

  private warn(text: string): void {
    this.notices.push(text);
    this.context.emit({ type: 'warning', text });
  }
}

const endingOf = ({ outcome, test }: Execution): string => `${test.result} ${outcomeId(outcome)}`;

/** By the id of each plan that has run since the run `after`. */
function latestOutcomes(root: string, after: string): Map<string, string> {
  const later = readableRuns(root).filter(({ header }) => header.id > after);
  return new Map(
    later
      .toReversed()
      .flatMap(conclusiveIn)
      .map((execution) => [execution.id, endingOf(execution)]),
  );
}

function conclusiveIn(run: StoredRun): Execution[] {
  try {
    return [...run.executions.values()].filter(isConclusive);
  } catch {
    // A damaged run shows nothing, and must not stand in the way of a new one.
    return [];
  }
}
