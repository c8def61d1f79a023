import { testOf } from '../../analysis/search/plan';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import type { Executor } from '../executor';
import type { HealableStack } from './checkup';
import { Healer } from './healer';

/**
 * Runs plans on a worker, and checks its healing where the project has that. `executorFor` gives a
 * test's plain executor. `checksEach` is for where nobody will call `finish`.
 */
export function healingExecutor(
  worker: Worker,
  executorFor: (test: string | undefined) => Executor | Promise<Executor>,
  context: Context,
  checksEach = false,
): Executor {
  const execute: Executor = async (plan, terms) => (await executorFor(testOf(plan)))(plan, terms);
  const stack: HealableStack = {
    execute,
    executeHealthy: async (test) => (await executorFor(test))([]),
    renew: () => worker.renew(),
    blockedRestores: () => worker.blockedRestores,
  };
  const healer = new Healer(stack, context, checksEach);
  return Object.assign(healer.execute.bind(healer), { finish: () => healer.finish() });
}
