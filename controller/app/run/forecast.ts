import { estimateMs, PlanTimes } from '../../analysis/search/estimate';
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
    return () => this.times.add(plan, performance.now() - startedAt);
  }

  remainingMs(): number {
    const at = performance.now();
    if (at - this.latest.at > FRESH_FOR_MS) this.latest = { ms: this.estimate(), at };
    return this.latest.ms;
  }

  private estimate(): number {
    const { header, executions, healthy } = this.run;
    return estimateMs([...this.waiting], {
      durationOf: (plan) =>
        this.times.meanFor(plan) ??
        (ownHealthy(header, { testName: testOf(plan) }) ?? healthy).durationMs,
      patience: patienceIn(executions),
      holdLimitMs: this.holdLimitMs,
      learnsPatience: header.bound.prune,
    });
  }
}
