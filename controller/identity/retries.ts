import type { Call, Execution } from '../execution/execution';
import { groupBy } from '../group';
import { attemptKey } from './name';

/** The attempt that follows a failed one, where the healthy run has no such repeat. */
export type RetryOf = (call: Call) => Call | undefined;

export function retriesIn({ calls }: Execution, healthy: Execution): RetryOf {
  const usual = new Set(healthy.calls.map(({ id }) => id));
  const keyOf = (call: Call): string => `${call.parent} ${attemptKey(call)}`;
  const attempts = groupBy(calls, keyOf);
  return (call) => {
    const next = call.succeeded ? undefined : attempts.get(keyOf(call))?.[call.occurrence];
    return next && next.parent !== null && !usual.has(next.id) ? next : undefined;
  };
}
