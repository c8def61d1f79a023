import type { Coverage } from '../../analysis/judge/coverage';
import { formatOfOutcome, outcomeId } from '../../analysis/outcome/outcome-id';
import { planId } from '../../analysis/search/plan';
import type { Execution } from '../../model/execution';
import type { Invocation } from '../../model/invocation';
import type { Verdict } from '../../model/result/execution';
import { type Failure, readFailures, removeFailure, writeFailure } from '../../store/failures';

/** Keeps each undecided failure for later runs to replay, until it stops failing. */
export class RetainedFailures {
  /** What earlier runs left, by today's plan ids. */
  private readonly earlier: Map<string, Failure>;

  constructor(
    private readonly root: string,
    private readonly invocation: Invocation,
    private readonly coverage: Coverage,
  ) {
    this.earlier = new Map(
      readFailures(root).map((failure) => [planId(coverage.rebind(failure.plan)), failure]),
    );
  }

  /** A failure that was seen before, just so, has been confirmed already. */
  isNew({ id, outcome }: Execution): boolean {
    const earlier = this.earlier.get(id);
    return earlier?.outcome !== outcomeId(outcome) || earlier.flaky;
  }

  update({ id, plan, outcome, flaky = false }: Execution, verdict: Verdict): void {
    if (verdict === 'inconclusive') return;
    // A rule can forbid a plan that no decision lists, and so that nothing else would replay.
    const failed = verdict === 'failed' || (verdict === 'forbidden' && !this.coverage.lists(id));
    if (failed)
      writeFailure(this.root, formatOfOutcome(outcome), {
        plan,
        outcome: outcomeId(outcome),
        flaky,
        run: this.invocation,
      });
    else removeFailure(this.root, id);

    const earlier = this.earlier.get(id);
    if (earlier && planId(earlier.plan) !== id) removeFailure(this.root, planId(earlier.plan));
  }
}
