import { toMs } from '../config/duration';
import type { Config } from '../config/schema';
import { watchLimitOf } from '../config/watch-limit';

/** For the last checks of healing, and for removing the stacks. */
const WRAP_UP_MS = 10_000;
const MOST_KEPT_BACK = 1 / 5;

/** What is left of `--max-time`, counted from when this is made. */
export class TimeBudget {
  /** Some tests were not learned for lack of time. */
  hasCutLearning = false;
  private readonly endsAt: number = Infinity;

  constructor(config: Config) {
    if (config.maxTime === undefined) return;
    // The last execution may be a hold, or be followed by the watch for a late retry.
    const lastMs = Math.max(toMs(config.holdLimit), watchLimitOf(config)) + WRAP_UP_MS;
    const ms = toMs(config.maxTime);
    this.endsAt = performance.now() + ms - Math.min(lastMs, ms * MOST_KEPT_BACK);
  }

  /** Nothing more may start, if the command is to end in time. */
  get isSpent(): boolean {
    return performance.now() >= this.endsAt;
  }

  /** Asked before a test is run to learn it. */
  cutsLearning(): boolean {
    return (this.hasCutLearning ||= this.isSpent);
  }
}
