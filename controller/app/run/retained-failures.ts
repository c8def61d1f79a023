import type { Coverage } from '../../analysis/judge/coverage';
import { outcomeId } from '../../analysis/outcome/outcome-id';
import { planId } from '../../analysis/search/plan';
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import type { Verdict } from '../../model/result/execution';
import {
  failureFile,
  readFailures,
  removeFailure,
  type StoredFailure,
  writeFailure,
} from '../../store/failures';
import { testIdentities } from './test-identity';

/** Keeps each undecided failure for later runs to replay, until it stops failing in its own test. */
export class RetainedFailures {
  /** What earlier runs left, by today's plan ids. */
  private readonly earlier: Map<string, StoredFailure[]>;

  constructor(
    private readonly root: string,
    private readonly invocation: Invocation,
    private readonly coverage: Coverage,
  ) {
    const testOf = testIdentities(root);
    const own = readFailures(root).filter(({ run }) => testOf(run) === testOf(invocation));
    this.earlier = groupBy(own, ({ plan }) => planId(coverage.rebind(plan)));
  }

  /** A failure that was seen before, just so, has been confirmed already. */
  isNew({ id, outcome }: Execution): boolean {
    const [earlier] = this.earlier.get(id) ?? [];
    return earlier?.outcome !== outcomeId(outcome) || earlier.flaky;
  }

  update({ id, plan, outcome, flaky = false }: Execution, verdict: Verdict): void {
    if (verdict === 'inconclusive') return;
    // A rule can forbid a plan that no decision lists, and so that nothing else would replay.
    const failed = verdict === 'failed' || (verdict === 'forbidden' && !this.coverage.lists(id));
    const failure = { plan, outcome: outcomeId(outcome), flaky, run: this.invocation };
    const current = failureFile(this.root, failure);
    if (failed) writeFailure(this.root, failure);
    else removeFailure({ file: current });
    for (const earlier of this.earlier.get(id) ?? []) {
      if (earlier.file !== current) removeFailure(earlier);
    }
  }
}
