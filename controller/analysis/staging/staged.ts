// A plan that forces an order names only a call. The healthy run says where and how long to hold it.
import type { Finished } from '../../model/execution';
import type { Plan } from '../../model/plan';
import { CallTree } from '../identity/path';
import { forcesOrder, sendsSecond } from '../search/plan';
import { type Runs, runWithinPatience, withPassingWork } from './holds';
import { Racing, type RacingMeans } from './racing';

/** `conclude` is for a plan whose outcome is compared with the healthy one, run by run. */
export function* concludeInOrder(
  plan: Plan,
  conclude: (plan: Plan) => Runs<Finished>,
  means: RacingMeans,
): Runs<Finished> {
  if (!plan.some(forcesOrder)) return yield* conclude(plan);
  const healthy = new CallTree(means.reference.calls ?? []);
  const racing = plan.find(({ kind }) => sendsSecond(kind));
  if (racing) return yield* new Racing(plan, racing, healthy, means).conclude();

  const steps = conclude(plan);
  let step = steps.next();
  while (!step.done) {
    const staged = step.value.map((fault) => withPassingWork(fault, healthy));
    step = steps.next(yield* runWithinPatience(staged));
  }
  return step.value;
}
