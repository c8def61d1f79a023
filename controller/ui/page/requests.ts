import type { RunResult } from '../../model/result/run';

/** By the id of each faulted call: the test's request that causes it. */
export function requestsByCall({ executions, pendingPlans }: RunResult): Map<string, string> {
  const faults = [...executions, ...pendingPlans].flatMap((plan) => plan.faults);
  return new Map(faults.flatMap(({ call, request }) => (request ? [[call, request]] : [])));
}
