import { HecklerError } from '../../../wire/errors';
import { interpret } from '../../analysis/interpret/interpret';
import { withOwnSamples } from '../../analysis/interpret/learn';
import type { Established, Reference } from '../../analysis/interpret/reference';
import { differsOnlyInValues } from '../../analysis/outcome/explained/variations';
import { harmOf } from '../../analysis/outcome/outcome-id';
import { agreesWith } from '../../analysis/screening/stand-ins';
import { callOf, testOf } from '../../analysis/search/plan';
import { titleOf } from '../../analysis/wording/outcomes';
import type { Execution } from '../../model/execution';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import { recordHealthy } from '../healthy/healthy-run';

/** The first run on a stack fills its caches, and the second may differ by chance. */
const MOST_TRIES = 3;

/** How a test differs on a further stack, whose data may be seeded at random or hold the time of its start. */
interface Peculiarities {
  /** With this stack's healthy runs, where they show other values than the first stack's. */
  reference?: Reference;
  /** The ids of the first stack's calls that have another name here, or are not made. */
  lacking: Set<string>;
}

/** A worker on which the healthy tests have been run. */
export class WarmWorker {
  private readonly byTest = new Map<string | undefined, Peculiarities>();

  constructor(readonly worker: Worker) {}

  /** For a further stack. Rejects if a test does something else there than on the first. */
  async warmUp(learned: Established[], context: Context): Promise<this> {
    const { worker } = this;
    for (const [index, test] of learned.entries()) {
      const first = await (index === 0
        ? recordHealthy(worker, context, test.reference, false)
        : worker.record([], test.reference));
      this.byTest.set(test.reference.test?.name, await peculiaritiesOn(worker, test, first));
    }
    return this;
  }

  ownReference(test: string | undefined): Reference | undefined {
    return this.byTest.get(test)?.reference;
  }

  /** Whether this stack makes the plan's calls. No healthy run shows those that follow a fault. */
  suits(plan: Plan): boolean {
    const lacking = this.byTest.get(testOf(plan))?.lacking;
    if (!lacking?.size) return true;
    return plan.length === 1 && plan.every((fault) => !lacking.has(callOf(fault).id));
  }
}

async function peculiaritiesOn(
  worker: Worker,
  { reference, healthy }: Established,
  first: Recording,
): Promise<Peculiarities> {
  const samples: Recording[] = [];
  const steady = healthy.execution.calls.filter(({ poll, parting }) => !poll && !parting);
  for (let [latest, unlike] = [first, 0]; ; latest = await worker.record([], reference)) {
    const { execution } = interpret([], latest, reference, worker.redactor);
    const lacking = new Set(steady.map(({ id }) => id));
    for (const { id } of execution.calls) lacking.delete(id);
    if (agreesWith(execution, healthy.execution) && !harmOf(execution.outcome)) return { lacking };
    if (latest.troubles.length === 0 && didTheSame(execution, healthy.execution)) {
      samples.push(latest);
      const own = samples.length > 1 && withOwnSamples(reference, samples);
      if (own) return { reference: own, lacking };
    } else if (++unlike === MOST_TRIES) throw endsOtherwise(execution, reference.test?.name);
  }
}

const didTheSame = ({ test, outcome }: Execution, healthy: Execution): boolean =>
  test.result === healthy.test.result &&
  outcome.requests.every(differsOnlyInValues) &&
  !(outcome.crashed ?? outcome.stillQueued);

const endsOtherwise = ({ outcome }: Execution, test?: string): HecklerError =>
  new HecklerError(
    'worker-differs',
    `With no fault, ${test ? `"${test}"` : 'the test'} ends otherwise on a second stack than on the first. ${titleOf(outcome) ?? 'It fails there.'}`,
    'Pass --workers 1.',
  );
