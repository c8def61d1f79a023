import type { RunResult } from '../../model/result/run';

/** By the id of each healthy or faulted call: the test's request that causes it. */
export function requestsByCall({ executions, pendingPlans }: RunResult): Map<string, string> {
  const [healthy] = executions;
  const requests = new Map(Object.entries(healthy?.requests ?? {}));
  // A call starts after its parent.
  for (const { id, parent } of healthy?.calls ?? []) {
    const request = requests.get(parent ?? '');
    if (request) requests.set(id, request);
  }
  for (const { call, request } of [...executions, ...pendingPlans].flatMap(({ faults }) => faults))
    if (request) requests.set(call, request);
  return requests;
}
