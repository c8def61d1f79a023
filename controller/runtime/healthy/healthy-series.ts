import { seenLateIn } from '../../analysis/late-work/lessons';
import type { Lessons, Recording } from '../../model/recording';
import type { SuiteTest } from '../../model/suite';
import type { Context } from '../context';
import { Worker } from '../execution/worker';
import { recordHealthy } from './healthy-run';
import { UntriedLog } from './untried-log';

/** The healthy runs so far, and what they have taught. Each step of learning adds to it. */
export class HealthySeries {
  /** The next run is made with these. */
  lessons: Lessons;
  /** Sentences for the user. */
  readonly notices: string[] = [];
  /** The noise that does not depend on the test. */
  idleNoise: Lessons['noise'] = [];
  /** How long the test took in each run. */
  readonly durationsMs: number[] = [];

  constructor(
    readonly worker: Worker,
    readonly context: Context,
    /** One for all the tests of a suite. */
    readonly untried = new UntriedLog(),
  ) {
    this.lessons = { assumeMarked: false, noise: [], blockOutside: context.config.blockOutside };
  }

  /** A series for one test of a suite. What is known of the stack goes with it. */
  forTest(test: SuiteTest): HealthySeries {
    const series = new HealthySeries(this.worker, this.context, this.untried);
    series.lessons = { ...this.lessons, noise: this.idleNoise, test };
    series.idleNoise = this.idleNoise;
    series.notices.push(...this.notices);
    return series;
  }

  /** Takes what another test's runs have taught since, where this one's have taught nothing. */
  catchUpWith({ lessons }: HealthySeries): void {
    this.lessons = { ...lessons, ...this.lessons, blockOutside: lessons.blockOutside };
  }

  teach(lessons: Partial<Lessons>): void {
    this.lessons = { ...this.lessons, ...lessons };
  }

  assumeMarked(): void {
    const { test } = this.lessons;
    this.notices.push(
      `${test ? 'Where a' : 'The'} test marks no request,${test ? '' : ' so'} all its requests count as marked, set-up and checks included.`,
    );
    this.teach({ assumeMarked: true });
  }

  /** Runs the healthy test once more, and throws unless it passes. */
  async runAgain(): Promise<Recording> {
    const isRepeat = this.durationsMs.length > 0;
    const recording = await recordHealthy(
      this.worker,
      this.context,
      this.lessons,
      isRepeat,
      (more) => this.teach(more),
    );
    this.teach({ restoring: this.worker.restoreProof.restoring });
    const { lateWork } = this.lessons;
    if (lateWork?.watchMs)
      this.teach({ lateWork: { ...lateWork, seenLate: seenLateIn(recording) } });
    this.untried.noteRun(recording, this.lessons);
    this.durationsMs.push(recording.test?.durationMs ?? 0);
    this.context.emit({
      type: 'healthy-run',
      count: this.durationsMs.length,
      testName: this.lessons.test?.name,
    });
    return recording;
  }
}
