// Learning a large suite takes minutes, so the gravest plans of its first test are tried meanwhile.
import type { Established } from '../../analysis/interpret/reference';
import type { Coverage } from '../../analysis/judge/coverage';
import { worstRunOf } from '../../analysis/judge/differing-runs';
import { holdsOf } from '../../analysis/search/patience';
import { forcesOrder } from '../../analysis/search/plan';
import { byRisk } from '../../analysis/search/risk';
import { exploreSuite } from '../../analysis/suite/explore-suite';
import { boundOf } from '../../config/load';
import type { Execution, Finished } from '../../model/execution';
import type { TestPart } from '../../model/suite';
import type { Context } from '../../runtime/context';
import type { Worker } from '../../runtime/execution/worker';
import { executorOf } from '../../runtime/fleet/executors';
import { healingExecutor } from '../../runtime/healing/healing-executor';
import type { SearchOpening } from '../../runtime/healthy/learn-suite';
import { FindingEvents } from './finding-events';

/** The calls that the tests still to come would make, if they are like this one. A clock would let chance decide. */
const FEWEST_CALLS_TO_COME = 150;
const FEWEST_TESTS_TO_COME = 2;
const MOST_PLANS = 4;

export class FirstFaults implements SearchOpening {
  /** The execution that was announced as a finding, if any was. */
  readonly found: Finished[] = [];
  private isPlayed = false;

  constructor(
    private readonly worker: Worker,
    private readonly context: Context,
    private readonly coverageOf: (test: TestPart) => Coverage,
  ) {}

  isDue({ calls }: Execution, left: number): boolean {
    // A host outside is recorded only until the first fault, and a later test may need it.
    if (this.isPlayed || this.worker.hasCalledOutside) return false;
    const isLarge = left >= FEWEST_TESTS_TO_COME && calls.length * left >= FEWEST_CALLS_TO_COME;
    return isLarge && calls.some(({ parent, write }) => parent !== null && write);
  }

  async play({ reference, healthy: { execution: healthy } }: Established): Promise<void> {
    const { worker, context } = this;
    this.isPlayed = true;
    const test = { name: reference.test?.name ?? '', healthy, shared: {} };
    const { pending } = exploreSuite(new Map(), boundOf(context.config), { tests: [test] });
    const quick = pending.filter((plan) => holdsOf(plan).length === 0 && !plan.some(forcesOrder));
    const plans = byRisk(quick, [healthy]).slice(0, MOST_PLANS);
    if (plans.length === 0) return;
    const text = `Trying the gravest faults of "${test.name}" before learning the other tests.`;
    context.emit({ type: 'step', text });

    const coverage = this.coverageOf(test);
    const findings = new FindingEvents(coverage, context.emit);
    const plain = executorOf(worker, reference);
    const execute = healingExecutor(worker, () => plain, context);
    for (const plan of plans) {
      const { healing, ...runs } = await execute(plan);
      const finished = worstRunOf(runs, coverage);
      if (findings.consider(finished.execution)) this.found.push(finished);
      if (this.found.length > 0 || healing?.isLost) break;
    }
    const healing = await execute.finish?.();
    for (const text of healing?.notices ?? []) context.emit({ type: 'warning', text });
    if (!healing?.isLost) worker.noteHealed();
  }
}
