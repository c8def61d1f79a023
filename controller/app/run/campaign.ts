import type { Coverage } from '../../analysis/judge/coverage';
import { planRun } from '../../analysis/judge/judge';
import { sampleForAudit } from '../../analysis/search/audit';
import { holdsOf, patienceIn, shortHoldFor } from '../../analysis/search/patience';
import { planId } from '../../analysis/search/plan';
import { endsDifferently, unconfirmed } from '../../analysis/search/repeats';
import { nextWave } from '../../analysis/search/wave';
import { plural } from '../../analysis/wording/quantities';
import { toMs } from '../../config/duration';
import type { Execution, Finished } from '../../model/execution';
import type { Plan, PrunedPlan } from '../../model/plan';
import type { Verdict } from '../../model/result/execution';
import type { Context } from '../../runtime/context';
import { type ExecutionTerms, type Executor, share } from '../../runtime/fleet/executors';
import type { StoredRun } from '../../store/runs';
import { FindingEvents } from './finding-events';
import { RetainedFailures } from './retained-failures';

type TermsFor = (plan: Plan) => ExecutionTerms;

/** Runs plans until the search has none left or a budget is spent, and stores what they show. */
export class Campaign {
  private readonly failures: RetainedFailures;
  private readonly findings: FindingEvents;
  /** The ids of the executions that failed in a way that no earlier run has seen. */
  private readonly newFailures = new Set<string>();
  /** The healthy execution counts. */
  private started = 1;

  constructor(
    private readonly run: StoredRun,
    private readonly coverage: Coverage,
    private readonly executors: Promise<Executor>[],
    private readonly context: Context,
  ) {
    this.failures = new RetainedFailures(context.root, run.header.invocation, coverage);
    this.findings = new FindingEvents(coverage, context.emit);
  }

  /** Resolves to whether everything was run. */
  async complete(): Promise<boolean> {
    const isComplete = await this.search();
    await this.repeatFailures();
    return isComplete;
  }

  private async search(): Promise<boolean> {
    const { run } = this;
    const rules = {
      retained: new Set(run.header.retained.map(({ plan }) => planId(plan))),
      riskFirst: this.context.config.features.quickSearch,
      learnsPatience: run.header.bound.learnsPatience ?? false,
    };
    for (;;) {
      const { pending, pruned } = planRun(run.header, run.executions);
      if (pending.length === 0) return this.audit(pruned);
      if (!this.mayStart()) return false;
      const wave = nextWave(pending, run.executions, rules);
      await this.execute(wave, pending.length - wave.length, this.learnedTerms());
    }
  }

  private async audit(pruned: PrunedPlan[]): Promise<boolean> {
    const { audit, seed } = this.context.config;
    const sample = sampleForAudit(pruned, audit, seed);
    this.run.update({
      audited: sample.map(({ id, standIn, reason }) => ({ id, standIn, reason })),
    });
    const plans = sample.map(({ plan }) => plan);
    await this.execute(plans, 0, () => ({}));
    return sample.every(({ id }) => this.run.executions.has(id));
  }

  private learnedTerms(): TermsFor {
    const { header, executions } = this.run;
    const holdLimitMs = toMs(this.context.config.holdLimit);
    return (plan) => {
      const id = planId(plan);
      // A forbidden hang may have been mended by a timeout on that one call.
      const isForbidden = this.coverage.decisions.some(
        ({ decision, cases }) => decision.answer === 'forbid' && cases.has(id),
      );
      if (!header.bound.learnsPatience || isForbidden || holdsOf(plan).length === 0) return {};
      return { shortHold: shortHoldFor(plan, patienceIn(executions.values()), holdLimitMs) };
    };
  }

  private mayStart(): boolean {
    return this.started < (this.context.config.maxExecutions ?? Infinity) && this.hasTime();
  }

  private hasTime(): boolean {
    const { maxTime } = this.context.config;
    const elapsed = Date.now() - Date.parse(this.run.header.provenance.startedAt);
    return maxTime === undefined || elapsed < toMs(maxTime);
  }

  private async execute(plans: Plan[], waiting: number, termsFor: TermsFor): Promise<void> {
    let done = [...this.run.executions.values()].filter(({ plan }) => plan.length > 0).length;
    const total = done + plans.length + waiting;
    await share(
      plans,
      this.executors,
      () => this.mayStart(),
      async (plan, execute) => {
        this.started++;
        const finished = await execute(plan, termsFor(plan));
        const verdict = this.store(finished);
        this.context.emit({ type: 'execution', done: ++done, total, plan, verdict });
        this.findings.consider(finished.execution);
      },
    );
  }

  private store(finished: Finished): Verdict {
    const { execution } = finished;
    const { verdict } = this.coverage.verdictOf(execution);
    this.run.add(finished);
    if (verdict === 'failed' && this.failures.isNew(execution)) this.newFailures.add(execution.id);
    else this.newFailures.delete(execution.id);
    this.failures.update(execution, verdict);
    return verdict;
  }

  /** Last of all, because by then other executions may have confirmed them. */
  private async repeatFailures(): Promise<void> {
    const { run, context } = this;
    const failures = [...this.newFailures].map((id) => run.executions.get(id) as Execution);
    const doubtful = context.config.features.quickSearch
      ? unconfirmed(failures, run.executions.values())
      : failures;
    if (doubtful.length === 0 || !this.hasTime()) return;
    const text = `Running ${plural(doubtful.length, 'new failure')} again, in case of flakiness.`;
    context.emit({ type: 'step', text });
    await share(
      doubtful,
      this.executors,
      () => this.hasTime(),
      async (first, execute) => {
        const again = await execute(first.plan);
        if (!endsDifferently(first, again.execution)) return;
        this.store({ execution: { ...first, flaky: true }, evidence: run.evidence(first.id) });
      },
    );
  }
}
