import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import { attemptKey } from './name';
import type { CallTree } from './path';

/** The attempt that follows a failed one, where the healthy run has no such repeat. */
export type RetryOf = (call: Call) => Call | undefined;

export function retriesIn({ calls }: Execution, healthy: CallTree): RetryOf {
  const keyOf = (call: Call): string => `${call.parent} ${attemptKey(call)}`;
  const attempts = groupBy(calls, keyOf);
  return (call) => {
    const next = call.succeeded ? undefined : attempts.get(keyOf(call))?.[call.occurrence];
    return next && next.parent !== null && !healthy.get(next.id) ? next : undefined;
  };
}
