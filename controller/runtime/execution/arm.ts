import { randomBytes } from 'node:crypto';
import { targetsOf } from '../../analysis/identity/path';
import { patternsFor } from '../../analysis/identity/patterns';
import { watchLimitOf } from '../../config/watch-limit';
import { NO_LATE_LESSONS } from '../../model/late-work';
import type { Plan } from '../../model/plan';
import type { Lessons } from '../../model/recording';
import { LEASE_MS } from '../sidecars/sidecars';
import type { WorkerParts } from './worker-parts';

/** New for every run of the test, so that a straggler from the last one is never taken for it. */
export const newExecutionMark = (): string => randomBytes(8).toString('hex');

/** Gives every sidecar the plan, and what the healthy runs have taught. */
export async function armSidecars(
  { context, stack, sidecars, settings, stores, transcripts }: WorkerParts,
  execution: string,
  plan: Plan,
  {
    assumeMarked,
    keepsMarks,
    exactNames,
    noise,
    blockOutside,
    lateWork = NO_LATE_LESSONS,
  }: Lessons,
): Promise<void> {
  const otherCustomer = await transcripts.customers.setUp(plan, execution, stack);
  const addresses = { ...stack.addresses, ...(await sidecars.addresses()) };
  const { origins, jobTables, staggerMs, kept, shared = [] } = lateWork;
  const arming = {
    ...settings,
    lateWork: { ...settings.lateWork, origins, jobTables, staggerMs },
    exclude: [...settings.exclude, ...kept, ...stores.fronts.repeats],
    addresses,
    noise,
    shared: patternsFor(shared),
    blockOutside,
    execution,
    assumeMarked,
    keepsMarks,
    targets: targetsOf(plan, exactNames),
    pausesTest: stores.areWatched,
    otherCustomer,
    transcribes: otherCustomer || transcripts.isTaking(execution),
    leaseMs: LEASE_MS,
    interludeMs: 2 * watchLimitOf(context.config) + LEASE_MS,
  };
  await sidecars.arm(arming, lateWork);
}
