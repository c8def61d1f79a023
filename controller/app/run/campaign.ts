import type { Coverage } from '../../analysis/judge/coverage';
import { planRun } from '../../analysis/judge/judge';
import { outcomeId } from '../../analysis/outcome/outcome-id';
import { sampleForAudit } from '../../analysis/search/audit';
import { isConclusive, planId } from '../../analysis/search/plan';
import { toMs } from '../../config/duration';
import type { Execution } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Context } from '../../runtime/context';
import { type Executor, share } from '../../runtime/fleet/executors';
import { type Failure, readFailures, removeFailure, writeFailure } from '../../store/failures';
import type { StoredRun } from '../../store/runs';

/** Runs plans until the search has none left or a budget is spent, and stores what they show. */
export class Campaign {
  private readonly failures: Map<string, Failure>;
  /** The healthy execution counts. */
  private started = 1;

  constructor(
    private readonly run: StoredRun,
    private readonly coverage: Coverage,
    private readonly executors: Promise<Executor>[],
    private readonly context: Context,
  ) {
    this.failures = new Map(
      readFailures(context.root).map((failure) => [planId(coverage.rebind(failure.plan)), failure]),
    );
  }

  /** Resolves to whether everything was run. */
  async complete(): Promise<boolean> {
    const { run } = this;
    const retained = new Set(run.header.retained.map(({ plan }) => planId(plan)));
    for (;;) {
      const { pending, pruned } = planRun(run.header, run.executions);
      if (pending.length === 0) {
        const { audit, seed } = this.context.config;
        const sample = sampleForAudit(pruned, audit, seed);
        run.update({ audited: sample.map(({ id, standIn, reason }) => ({ id, standIn, reason })) });
        await this.execute(
          sample.map(({ plan }) => plan),
          0,
        );
        return sample.every(({ id }) => run.executions.has(id));
      }
      if (!this.mayStart()) return false;
      // Larger plans wait, because what the smaller ones show decides which are pruned.
      const fewest = pending.reduce(
        (least, plan) => (retained.has(planId(plan)) ? least : Math.min(least, plan.length)),
        Infinity,
      );
      const wave = pending.filter((plan) => plan.length === fewest || retained.has(planId(plan)));
      await this.execute(wave, pending.length - wave.length);
    }
  }

  private mayStart(): boolean {
    const { maxExecutions = Infinity, maxTime } = this.context.config;
    const elapsed = Date.now() - Date.parse(this.run.header.provenance.startedAt);
    return this.started < maxExecutions && (maxTime === undefined || elapsed < toMs(maxTime));
  }

  private async execute(plans: Plan[], waiting: number): Promise<void> {
    const total = this.run.executions.size - 1 + plans.length + waiting;
    await share(
      plans,
      this.executors,
      () => this.mayStart(),
      async (plan, execute) => {
        this.started++;
        const finished = await execute(plan);
        const { execution } = finished;
        const { verdict } = this.coverage.verdictOf(execution);
        if (verdict === 'failed' && (await this.isFlaky(execution, execute)))
          execution.flaky = true;
        this.run.add(finished);
        // A rule can forbid a plan that no decision lists, and so that nothing else would replay.
        const unlisted = verdict === 'forbidden' && !this.coverage.lists(execution.id);
        if (verdict !== 'inconclusive') this.retain(execution, verdict === 'failed' || unlisted);
        const done = this.run.executions.size - 1;
        this.context.emit({ type: 'execution', done, total, plan, verdict });
      },
    );
  }

  /** A failure that was seen before, just so, has been confirmed already. */
  private async isFlaky(
    { id, plan, outcome, test }: Execution,
    execute: Executor,
  ): Promise<boolean> {
    const earlier = this.failures.get(id);
    if (earlier?.outcome === outcomeId(outcome) && !earlier.flaky) return false;
    const { execution: again } = await execute(plan);
    return (
      isConclusive(again) &&
      (again.test.result !== test.result || outcomeId(again.outcome) !== outcomeId(outcome))
    );
  }

  private retain({ id, plan, outcome, flaky = false }: Execution, failed: boolean): void {
    const { root } = this.context;
    const earlier = this.failures.get(id);
    if (failed)
      writeFailure(root, {
        plan,
        outcome: outcomeId(outcome),
        flaky,
        run: this.run.header.invocation,
      });
    if (earlier && (!failed || planId(earlier.plan) !== id))
      removeFailure(root, planId(earlier.plan));
  }
}
