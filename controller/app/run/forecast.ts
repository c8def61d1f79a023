import { estimateMs, expectedMs, PlanTimes } from '../../analysis/search/estimate';
import { patienceIn } from '../../analysis/search/patience';
import { testOf } from '../../analysis/search/plan';
import { ownHealthy } from '../../analysis/suite/healthy';
import type { Plan } from '../../model/plan';
import type { StoredRun } from '../../store/runs';

/** Working it out reads every execution, so it is not done for each of thousands. */
const FRESH_FOR_MS = 500;

/** How much work a search has left, for one stack, going by its executions so far. */
export class Forecast {
  private waiting = new Set<Plan>();
  private readonly times = new PlanTimes();
  private latest = { ms: 0, at: -Infinity };

  constructor(
    private readonly run: StoredRun,
    private readonly holdLimitMs: number,
  ) {}

  expect(pending: Plan[]): void {
    this.waiting = new Set(pending);
    this.latest.at = -Infinity;
  }

  /** Gives what to call when the plan is done. */
  started(plan: Plan): () => void {
    const startedAt = performance.now();
    this.waiting.delete(plan);
    return () => {
      const times = { ms: performance.now() - startedAt, expectedMs: this.expectedMs(plan) };
      this.times.add(plan, times, this.waiting.size);
    };
  }

  remainingMs(): number {
    const at = performance.now();
    if (at - this.latest.at > FRESH_FOR_MS) this.latest = { ms: this.estimate(), at };
    return this.latest.ms;
  }

  private expectedMs(plan: Plan): number {
    const { header, healthy } = this.run;
    return expectedMs(plan, ownHealthy(header, { testName: testOf(plan) }) ?? healthy);
  }

  private estimate(): number {
    const { header, executions } = this.run;
    const { factor } = this.times;
    return estimateMs([...this.waiting], {
      durationOf: (plan) => factor * this.expectedMs(plan),
      patience: patienceIn(executions),
      holdLimitMs: this.holdLimitMs,
      learnsPatience: header.bound.prune,
    });
  }
}
