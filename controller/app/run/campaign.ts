import type { Coverage } from '../../analysis/judge/coverage';
import { worstRunOf } from '../../analysis/judge/differing-runs';
import { planRun } from '../../analysis/judge/judge';
import { isNotHealed } from '../../analysis/outcome/outcome-id';
import { changedFirst } from '../../analysis/reuse/changed';
import { withoutStandIn } from '../../analysis/screening/stand-ins';
import { sampleForAudit } from '../../analysis/search/audit';
import { holdsOf } from '../../analysis/search/patience';
import { forcesOrder, planId, testOf } from '../../analysis/search/plan';
import { unconfirmed } from '../../analysis/search/repeats';
import { nextWave } from '../../analysis/search/wave';
import { plural } from '../../analysis/wording/quantities';
import type { Execution, Finished } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Plan, PrunedPlan } from '../../model/plan';
import type { Verdict } from '../../model/result/execution';
import type { Context } from '../../runtime/context';
import type { Executor, Healing } from '../../runtime/executor';
import { share } from '../../runtime/fleet/executors';
import { asNotHealed } from '../../runtime/healing/blame';
import type { TimeBudget } from '../../runtime/time-budget';
import type { StoredRun } from '../../store/runs';
import { FindingEvents } from './finding-events';
import type { Forecast } from './forecast';
import { RetainedFailures } from './retained-failures';
import { learnedTerms, mildCases, type TermsFor } from './terms';

/** Runs plans until the search has none left or a budget is spent, and stores what they show. */
export class Campaign {
  private readonly failures: RetainedFailures;
  private readonly findings: FindingEvents;
  /** The ids of the executions that failed in a way that no earlier run has seen. */
  private readonly newFailures = new Set<string>();
  /** The ids of those that have had their turn to be repeated. */
  private readonly repeated = new Set<string>();
  private readonly termsFor: TermsFor;
  /** By id, the plans that must run again: those of the opening, and screened ones that need the real test after all. */
  private readonly recalled = new Map<string, Plan>();
  private readonly mild: Set<string>;
  /** The executors that have run a plan. */
  private readonly working = new Set<Executor>();
  /** The healthy execution counts. */
  private started = 1;
  private isStackLost = false;
  /** Whether a stored execution has been replaced since the search last looked. */
  private wasRevised = false;

  constructor(
    private readonly run: StoredRun,
    private readonly coverage: Coverage,
    private readonly executors: Promise<Executor>[],
    private readonly forecast: Forecast,
    private readonly budget: TimeBudget,
    private readonly context: Context,
  ) {
    this.failures = new RetainedFailures(context.root, run.header.invocation, coverage);
    this.findings = new FindingEvents(coverage, context.emit);
    this.termsFor = learnedTerms(run, coverage, context);
    this.mild = mildCases(run, coverage, context.root);
  }

  /** Keeps what was found before all the tests were learned, until it has run again in the light of all. */
  takeOver(found: Finished[]): void {
    for (const finished of found) {
      const { execution } = finished;
      this.findings.noteTold(execution);
      if (this.run.executions.has(execution.id)) continue;
      this.store(finished);
      this.recalled.set(execution.id, execution.plan);
    }
  }

  /** Resolves to whether everything was run. */
  async complete(): Promise<boolean> {
    for (;;) {
      const isComplete = await this.search();
      this.wasRevised = false;
      await this.repeatFailures();
      const isBrief = this.hasQuickAnswer();
      const checks = await Promise.all(
        [...this.working].map(async ({ finish }) => finish?.(isBrief)),
      );
      checks.forEach((healing) => this.revise(healing));
      // An execution that was redone may have led to calls that no other has.
      if (!this.wasRevised || this.isStackLost) return isComplete && !this.isStackLost;
    }
  }

  /** `--changed` is for a quick answer, but a pass has to wait for every late retry. */
  hasQuickAnswer(): boolean {
    const { header, executions } = this.run;
    if (!header.since?.onlyChanged || header.remembered?.retriesLate) return false;
    return [...executions.values()].some((execution) =>
      ['failed', 'forbidden', 'question'].includes(this.coverage.verdictOf(execution).verdict),
    );
  }

  private async search(): Promise<boolean> {
    const { run } = this;
    const rules = {
      retained: new Set(run.header.retained.map(({ plan }) => planId(plan))),
      mild: this.mild,
      learnsPatience: run.header.bound.prune,
    };
    // A hold lasts as long as the test's own patience, and a grave case deserves the test itself.
    const mayScreen = (plan: Plan): boolean =>
      run.header.command === 'run' &&
      run.header.bound.maxFaults === 1 &&
      holdsOf(plan).length === 0 &&
      !plan.some(forcesOrder) &&
      !this.recalled.has(planId(plan)) &&
      (!rules.retained.has(planId(plan)) || this.mild.has(planId(plan)));
    for (;;) {
      for (const plan of withoutStandIn(run.executions)) this.recall(plan);
      const { pending: due, pruned } = planRun(run.header, run.executions);
      const pending = [...this.recalled.values(), ...due];
      if (pending.length === 0) {
        const { length } = run.header.audited;
        if (!(await this.audit(pruned))) return false;
        // An audited plan that differs from its stand-in reopens its class.
        if (run.header.audited.length === length) return true;
        continue;
      }
      if (!this.mayStart()) return false;
      const wave = changedFirst(nextWave(pending, run.executions, rules), run.header.since);
      const screenable = groupBy(wave.filter(mayScreen), testOf);
      this.forecast.expect(pending);
      await this.execute(wave, pending.length - wave.length, (plan) => ({
        ...this.termsFor(plan),
        screens: mayScreen(plan) ? screenable.get(testOf(plan))?.length : undefined,
      }));
    }
  }

  private async audit(pruned: PrunedPlan[]): Promise<boolean> {
    const { audit, seed } = this.context.config;
    const done = this.run.header.audited;
    const sample = sampleForAudit(pruned, audit - done.length, seed);
    const audited = sample.map(({ id, standIn, reason }) => ({ id, standIn, reason }));
    this.run.update({ audited: [...done, ...audited] });
    const plans = sample.map(({ plan }) => plan);
    await this.execute(plans, 0, () => ({}));
    return this.run.header.audited.every(({ id }) => this.run.executions.has(id));
  }

  private mayStart(): boolean {
    return this.started < (this.context.config.maxExecutions ?? Infinity) && this.mayGoOn();
  }

  private mayGoOn(): boolean {
    return !this.isStackLost && !this.budget.isSpent;
  }

  private async execute(plans: Plan[], waiting: number, termsFor: TermsFor): Promise<void> {
    let done = [...this.run.executions.values()].filter(
      ({ id, plan }) => plan.length > 0 && !this.recalled.has(id),
    ).length;
    const total = done + plans.length + waiting;
    await share(
      plans.map((plan) => ({ plan })),
      this.executors,
      () => this.mayStart(),
      async ({ plan }, execute) => {
        this.started++;
        this.working.add(execute);
        const ended = this.forecast.started(plan);
        const { healing, ...finished } = await execute(plan, termsFor(plan));
        const { execution, verdict } = this.store(finished);
        ended();
        const remainingMs = Math.round(this.forecast.remainingMs() / this.working.size);
        this.context.emit({ type: 'execution', done: ++done, total, plan, verdict, remainingMs });
        this.findings.consider(execution);
        this.revise(healing);
      },
      ({ plan }) => holdsOf(plan).length > 0,
    );
  }

  private store(runs: Finished): { execution: Execution; verdict: Verdict } {
    const finished = worstRunOf(runs, this.coverage);
    const { execution } = finished;
    const { verdict } = this.coverage.verdictOf(execution);
    this.run.add(finished);
    this.recalled.delete(execution.id);
    const isNew = verdict === 'failed' && this.failures.isNew(execution);
    if (runs.isBorneOut) this.repeated.add(execution.id);
    if (isNew && !this.repeated.has(execution.id)) this.newFailures.add(execution.id);
    else this.newFailures.delete(execution.id);
    this.failures.update(execution, verdict);
    return { execution, verdict };
  }

  private replace(runs: Finished): void {
    this.findings.consider(this.store(runs).execution);
    this.wasRevised = true;
  }

  private revise(healing: Healing | undefined): void {
    if (!healing) return;
    for (const finished of healing.revised) this.replace(finished);
    for (const plan of healing.recalled ?? []) this.recall(plan);
    const fresh = healing.notices.filter((notice) => !this.run.header.notices.includes(notice));
    if (fresh.length > 0) this.run.update({ notices: [...this.run.header.notices, ...fresh] });
    this.isStackLost ||= healing.isLost;
  }

  /** Until it has run again, nothing is known of it, also if the search stops first. */
  private recall(plan: Plan): void {
    const execution = this.run.executions.get(planId(plan));
    if (execution?.standIn === undefined) return;
    const troubles = [
      'It was only screened, and the test has since ended otherwise than its replay.',
    ];
    this.replace({
      execution: { ...execution, troubles },
      evidence: this.run.evidence(execution.id),
    });
    this.recalled.set(execution.id, plan);
  }

  /** Last of all, because by then other executions may have confirmed them. */
  private async repeatFailures(): Promise<void> {
    const { run, context } = this;
    const failures = [...this.newFailures].map((id) => run.executions.get(id) as Execution);
    this.newFailures.clear();
    for (const { id } of failures) this.repeated.add(id);
    const doubtful = unconfirmed(failures, run.executions.values());
    if (doubtful.length === 0 || !this.mayGoOn()) return;
    const text = `Running ${plural(doubtful.length, 'new failure')} again, in case of flakiness.`;
    context.emit({ type: 'step', text });
    await share(
      doubtful,
      this.executors,
      () => this.mayGoOn(),
      async (first, execute) => {
        this.working.add(execute);
        const { healing, ...again } = await execute(first.plan);
        this.addRepeat(first, again);
        this.revise(healing);
      },
    );
  }

  /** Unless the first run has been redone since, because the stack was unwell. */
  private addRepeat(execution: Execution, again: Finished): void {
    if (this.run.executions.get(execution.id) !== execution) return;
    const first = { execution, evidence: this.run.evidence(execution.id) };
    // It may take several runs to show that a plan leaves the stack unwell.
    const known = isNotHealed(again.execution.outcome) ? asNotHealed(first) : first;
    const repeats = [again, ...(again.repeats ?? [])];
    const worst = worstRunOf({ ...known, repeats }, this.coverage);
    if (worst.execution !== execution) this.replace(worst);
  }
}
