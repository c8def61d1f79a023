// The healthy runs of a split suite. They are spent where they are needed:
//
//   listed ── one run ──> surveyed ── has a call to fault, or a retained case ──> learned
//      │                     │
//      └─ does not pass ─────┴──> its file is surveyed in its place, or else the whole suite
import { HecklerError } from '../../../wire/errors';
import { learn } from '../../analysis/interpret/learn';
import type { Established } from '../../analysis/interpret/reference';
import { skippedTest } from '../../analysis/wording/untried';
import { type SuiteUnit, widening } from '../../analysis/suite/units';
import type { TestCandidate } from '../../analysis/suite/sharing';
import {
  inseparableSentence,
  silentSentence,
  skippedSentence,
  staysWithSentence,
} from '../../analysis/wording/suite';
import type { Finished } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Recording } from '../../model/recording';
import { tapeOf } from '../../store/tape';
import type { TimeBudget } from '../time-budget';
import { noCalls, reachedStack } from './healthy-run';
import type { HealthySeries } from './healthy-series';
import { finishLearning, runFirst } from './reference';

/** The errors that may come of nothing but the other tests being absent. */
const NEEDS_COMPANY = [
  'healthy-test-failed',
  'test-timed-out',
  'test-not-found',
  'test-not-selected',
  'test-skipped-itself',
  'leaked-state',
  'no-calls',
];

const WORTH_A_PROBE = 4;

interface Passed {
  series: HealthySeries;
  first: Recording;
  /** From one run alone, until it is learned. That is enough to tell which calls it makes. */
  established: Established;
  learned: boolean;
}

export class SplitSuite {
  isSurveyed = false;
  private readonly passed = new Map<SuiteUnit, Passed>();
  private readonly failed = new Set<SuiteUnit>();
  private readonly skipped = new Set<SuiteUnit>();
  /** Whether a whole file makes any request, for those that have been run to find out. */
  private readonly fileMakesRequests = new Map<SuiteUnit | undefined, boolean>();
  /** The ids of the tests that ran when a whole file did. */
  private readonly ranInFile = new Map<SuiteUnit, string[]>();

  /** `latest` has the lessons about the stack, which go from each test to the next. */
  constructor(
    private latest: HealthySeries,
    private readonly budget?: TimeBudget,
  ) {}

  /** `after` is told of each test, and of how many are still to come. */
  async surveyAll(
    smallest: SuiteUnit[],
    after?: (unit: SuiteUnit, left: number) => Promise<void>,
  ): Promise<void> {
    // Backwards, so that no test passes only on what an earlier one has left behind.
    for (const [left, unit] of [...smallest.entries()].reverse()) {
      if (this.fileMakesRequests.get(unit.wider) === false) continue;
      if (this.hasCalls && this.budget?.cutsLearning()) break;
      await this.survey(unit);
      const first = this.passed.get(unit)?.first;
      if (first && !reachedStack(first) && unit.wider) await this.probe(unit.wider);
      await after?.(unit, left);
    }
    this.isSurveyed = true;
  }

  async survey(unit: SuiteUnit): Promise<void> {
    if (this.passed.has(unit) || this.failed.has(unit) || this.skipped.has(unit)) return;
    await this.orWiden(unit, async () => {
      const series = this.latest.forTest(unit.test);
      const first = await runFirst(series);
      const { worker, context, lessons, notices } = series;
      tapeOf(context.config)?.addLearning([first, first], lessons);
      const established = learn([first, first], lessons, worker.redactor, context.config, notices);
      this.passed.set(unit, { series, first, established, learned: false });
      this.latest = series;
    });
  }

  /** Afterwards the test is learned, or else it is no longer among the candidates. */
  async learn(name: string): Promise<void> {
    for (const [unit, { series, first }] of [...this.passed]) {
      if (unit.test.name !== name) continue;
      await this.orWiden(unit, async () => {
        series.catchUpWith(this.latest);
        const established = await finishLearning(series, first);
        this.passed.set(unit, { series, first, established, learned: true });
        this.latest = series;
      });
    }
  }

  isLearned(name: string): boolean {
    return [...this.passed].some(([{ test }, { learned }]) => test.name === name && learned);
  }

  /** Those that have passed, in the order of `units`. */
  candidates(units: SuiteUnit[]): (TestCandidate & Pick<Passed, 'established' | 'learned'>)[] {
    return units.flatMap((unit) => {
      const passed = this.passed.get(unit);
      if (!passed) return [];
      const { established, learned, first, series } = passed;
      return {
        name: unit.test.name,
        healthy: established.healthy.execution,
        durationsMs: series.durationsMs,
        size: unit.size,
        storesRead: first.storesRead ?? [],
        established,
        learned,
      };
    });
  }

  withUntried(healthy: Finished): Finished {
    // The calls of the tests that were left out would all pass for blind spots.
    if (this.budget?.hasCutLearning) return healthy;
    return this.latest.untried.addTo(healthy, this.latest.worker.redactor);
  }

  refuseWithoutCalls(): void {
    const { worker, context } = this.latest;
    const firsts = [...this.passed.values()].map(({ first }) => first);
    const [busiest] = firsts.sort((a, b) => b.records.length - a.records.length);
    if (!busiest)
      throw new HecklerError('no-calls', 'Every test was skipped.', 'Enable at least one.');
    const counts = ({ parentKey }: Recording['records'][number]): boolean =>
      parentKey !== null || context.config.customer.length > 0;
    if (!firsts.some(({ records }) => records.some(counts))) throw noCalls(worker, busiest);
  }

  /** Sentences about the tests among `smallest` that are not faulted alone. */
  notices(smallest: SuiteUnit[]): string[] {
    const namesOf = (units: SuiteUnit[]): string[] => units.map(({ test }) => test.name);
    const say = (units: SuiteUnit[], sentence: (names: string[]) => string): string[] =>
      units.length > 0 ? [sentence(namesOf(units))] : [];
    const staying = groupBy(
      smallest.filter((unit) => this.failed.has(unit)),
      (unit) => widening(unit).find((wider) => this.passed.has(wider)),
    );
    const withCalls = (unit: SuiteUnit): boolean | undefined =>
      this.fileMakesRequests.get(unit.wider) !== false &&
      this.passed.get(unit)?.first.records.some(({ parentKey }) => parentKey !== null);
    return [
      ...[...staying].map(([wider, units]) =>
        staysWithSentence(
          namesOf(units),
          wider?.wider ? `the file ${wider.test.name}` : 'the whole suite',
        ),
      ),
      ...say(
        smallest.filter((unit) => unit.size > 1 && withCalls(unit)),
        inseparableSentence,
      ),
      ...say(
        smallest.filter((unit) => this.skipped.has(unit)),
        skippedSentence,
      ),
      ...say(
        smallest.filter((unit) => withCalls(unit) === false),
        silentSentence,
      ),
    ];
  }

  private get hasCalls(): boolean {
    return [...this.passed.values()].some(({ first }) =>
      first.records.some(({ parentKey }) => parentKey !== null),
    );
  }

  /** A file of unit tests then costs two runs, however many it holds. */
  private async probe(file: SuiteUnit): Promise<void> {
    if (!file.test.selection || file.size < WORTH_A_PROBE || this.fileMakesRequests.has(file))
      return;
    const { worker, lessons } = this.latest.forTest(file.test);
    const recording = await worker.record([], lessons);
    const { test, troubles } = recording;
    const ranWell = test?.code === 0 && !test.misselection && troubles.length === 0;
    this.fileMakesRequests.set(file, !ranWell || reachedStack(recording));
  }

  /** A test may be skipped only because it runs alone, or because the runner's filter missed it. */
  private async runsInItsFile({ test, wider: file }: SuiteUnit): Promise<boolean> {
    if (!file?.test.selection) return false;
    const { worker, lessons } = this.latest.forTest(file.test);
    const ran = this.ranInFile.get(file) ?? (await worker.record([], lessons)).test?.ranTests ?? [];
    this.ranInFile.set(file, ran);
    return test.selection?.tests.some(({ id }) => ran.includes(id)) ?? false;
  }

  private async orWiden(unit: SuiteUnit, step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof HecklerError) || !unit.wider) throw error;
      this.passed.delete(unit);
      if (error.code === 'test-skipped') return void this.skipped.add(unit);
      if (error.code === 'test-skipped-itself' && !(await this.runsInItsFile(unit))) {
        this.latest.untried.add(skippedTest(unit.test.name));
        return void this.skipped.add(unit);
      }
      if (!NEEDS_COMPANY.includes(error.code)) throw error;
      this.failed.add(unit);
      const text = `"${unit.test.name}" does not pass alone. Trying ${unit.wider.test.name}.`;
      this.latest.context.emit({ type: 'step', text });
      await this.survey(unit.wider).catch((later: unknown) => {
        // What the test left behind then fails the suite too, which would hide the cause.
        throw error.code === 'leaked-state' && later instanceof HecklerError ? error : later;
      });
    }
  }
}
