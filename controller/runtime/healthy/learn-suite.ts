// Learns the test command: test by test where it can be split, and otherwise as one test.
import type { CallShape } from '../../../wire/call';
import { HecklerError } from '../../../wire/errors';
import { race } from '../../../wire/faults/race';
import { shareRoles } from '../../analysis/interpret/learn';
import type { Established } from '../../analysis/interpret/reference';
import { testOf } from '../../analysis/search/plan';
import { together } from '../../analysis/suite/healthy';
import { inWholeSuite, placeCase } from '../../analysis/suite/placement';
import { hasOwnPlans, shareCalls } from '../../analysis/suite/sharing';
import { allUnits, type SuiteUnits, unitsOf } from '../../analysis/suite/units';
import { boundOf } from '../../config/load';
import type { Execution, Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Lessons } from '../../model/recording';
import { type TestPart, WHOLE_SUITE } from '../../model/suite';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import type { TimeBudget } from '../time-budget';
import { establishReference, openSeries } from './reference';
import { SplitSuite } from './split-suite';

export interface LearningRequest {
  /** False for a replay, which needs only the tests of its cases. */
  search: boolean;
  /** `ownCommand`: it was recorded with this test command, so it runs even if its calls are gone. */
  cases: { plan: Plan; ownCommand: boolean }[];
  /** If the tests have been listed already. */
  listing?: SuiteListing;
  /** The names of the tests to learn, where the others are known from an earlier run. */
  only?: ReadonlySet<string>;
  /** The calls of those others. A watch of the whole suite meets them, and they are no blind spots. */
  othersCalls?: CallShape[];
  /** What is known of the stack already, so that it need not be watched again. */
  lessons?: Lessons;
  opening?: SearchOpening;
  /** Once it is spent, no further test of a split suite is run. */
  budget?: TimeBudget;
}

/** Faults one test while the others are still unlearned. */
export interface SearchOpening {
  /** `left` tests have yet to be run. */
  isDue(healthy: Execution, left: number): boolean;
  play(test: Established): Promise<void>;
}

export interface SuiteListing {
  units?: SuiteUnits;
  notices: string[];
}

export interface LearnedSuite {
  /** One for each test that plans may run in. */
  learned: Established[];
  /** Of all the tests together. */
  healthy: Finished;
  /** Only where the suite was split. */
  tests?: TestPart[];
  /** Only where it was not. */
  shared?: TestPart['shared'];
  /** The healthy execution of each of `tests`. */
  testsHealthy: Finished[];
  notices: string[];
}

export async function learnSuite(
  worker: Worker,
  context: Context,
  request: LearningRequest,
): Promise<LearnedSuite> {
  const needsTests = request.search || request.cases.some(({ plan }) => testOf(plan) !== undefined);
  const { units, notices } =
    request.listing ?? (needsTests ? await listUnits(worker, context) : { notices: [] });
  if (units && units.smallest.length > 1) {
    const text = `Splitting the suite into its ${units.whole.size} tests.`;
    if (!request.only) context.emit({ type: 'step', text });
    const series = await openSeries(worker, context, request.lessons);
    series.untried.ignore(request.othersCalls ?? []);
    const suite = new SplitSuite(series, request.budget);
    return learnSplit(suite, units, request, context);
  }
  const established = await establishReference(worker, context, request.lessons);
  return {
    learned: [established],
    healthy: established.healthy,
    shared: sharedWithin(established, context),
    testsHealthy: [],
    notices: [...notices, ...established.notices],
  };
}

function sharedWithin({ healthy, varying }: Established, { config }: Context): TestPart['shared'] {
  const whole = {
    ...{ name: WHOLE_SUITE, healthy: healthy.execution, said: healthy.evidence.calls, varying },
    ...{ durationsMs: [], size: 1, storesRead: [] },
  };
  return shareCalls([whole], boundOf(config), [])[0]?.shared ?? {};
}

export async function listUnits(worker: Worker, { config }: Context): Promise<SuiteListing> {
  const { redactor } = worker;
  try {
    return { units: unitsOf(await worker.listTests(), (name) => redactor.text(name)), notices: [] };
  } catch (error) {
    if (!(error instanceof HecklerError) || error.code !== 'cannot-list') throw error;
    if (config.split === 'auto')
      return { notices: [`Every fault runs the whole suite, because ${error.message}`] };
    throw new HecklerError(
      error.code,
      error.message,
      error.next,
      redactor.text(error.detail ?? ''),
    );
  }
}

async function learnSplit(
  suite: SplitSuite,
  units: SuiteUnits,
  { search, cases, only, opening, budget }: LearningRequest,
  { config }: Context,
): Promise<LearnedSuite> {
  const bound = boundOf(config);
  const [all, { whole }] = [allUnits(units), units];
  const smallest = only ? all.filter(({ test }) => only.has(test.name)) : units.smallest;
  const named = cases.map(({ plan }) => all.find(({ test }) => test.name === testOf(plan)));
  for (const unit of named) if (unit && !search) await suite.survey(unit);
  // A race's second customer may be in any test.
  const hasRace = cases.some(({ plan }) => plan.some(({ kind }) => kind === race.name));
  if (hasRace && !search) await suite.surveyAll(smallest);
  if (search) {
    await suite.surveyAll(smallest, async (unit, left) => {
      const [surveyed] = suite.candidates([unit]);
      if (!surveyed || !opening?.isDue(surveyed.healthy, left)) return;
      await suite.learn(surveyed.name);
      for (const { established } of suite.candidates([unit])) await opening.play(established);
    });
    for (const unit of named) if (unit) await suite.survey(unit);
    if (!only) suite.refuseWithoutCalls();
  }

  // Learning a test names its calls more exactly, which can change what the others are needed for.
  for (;;) {
    const candidates = suite.candidates(all);
    const placed = cases.map(
      ({ plan, ownCommand }) =>
        placeCase(plan, candidates) ?? (ownCommand ? inWholeSuite(plan, candidates) : undefined),
    );
    const tests = shareCalls(
      candidates.map((candidate) => {
        const { healthy, varying } = candidate.established;
        return { ...candidate, said: healthy.evidence.calls, varying };
      }),
      bound,
      placed.filter((plan) => plan !== undefined),
    );
    const isNeeded = (test: TestPart): boolean =>
      (search && (config.audit > 0 || hasOwnPlans(test, bound))) ||
      placed.some((plan) => plan && testOf(plan) === test.name);
    const unplaced = cases.filter((_, index) => !placed[index]);
    // One run may name a case's entry request otherwise than two do.
    const isAskedFor = ({ name }: TestPart): boolean =>
      unplaced.some(({ plan }) => testOf(plan) === name);
    const next = tests.find(
      (test) =>
        !suite.isLearned(test.name) &&
        test.healthy.calls.length > 0 &&
        (isNeeded(test) || isAskedFor(test)),
    );

    const needsWhole = unplaced.some(({ ownCommand }) => ownCommand);
    if (next && !budget?.cutsLearning()) await suite.learn(next.name);
    else if (unplaced.length > 0 && !suite.isSurveyed) await suite.surveyAll(smallest);
    else if (needsWhole && !budget?.cutsLearning()) await suite.survey(whole);
    else {
      if (!only) suite.refuseWithoutCalls();
      shareRoles(candidates.map(({ established }) => established));
      const testsHealthy = candidates.map(({ established }) => established.healthy);
      const notices = candidates.flatMap(({ established }) => established.notices);
      return {
        learned: candidates.flatMap(({ learned, established }) => (learned ? established : [])),
        healthy: suite.withUntried(together(testsHealthy)),
        tests,
        testsHealthy,
        notices: [...suite.notices(smallest), ...new Set(notices)],
      };
    }
  }
}
