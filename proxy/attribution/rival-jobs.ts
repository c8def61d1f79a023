// Jobs take turns where they can. But a worker may fetch several before it starts on any, and then
// their calls must be told apart.
import { best, type Cause } from './cause';
import type { Leads } from './leads';
import type { NewConnection } from './openings';

interface ContestedCall {
  values: number[];
  /** If it is the first call on its connection. */
  opening?: NewConnection;
}

/**
 * The job whose calls so far have had most of these values, or else the one that became ready for
 * the call. Null when some rival is no job, or when nothing tells them apart.
 */
export function jobThatKnows(rivals: Cause[], call: ContestedCall, leads: Leads): Cause | null {
  if (!rivals.every(({ late }) => late)) return null;
  const known = ({ key }: Cause): number =>
    call.values.filter((value) => leads.get(key)?.values.has(value)).length;
  const knowing = best(rivals, known);
  if (knowing.length === 1) return knowing[0] ?? null;

  const allBeganAt = Math.max(...rivals.map(({ enteredAt }) => enteredAt));
  const latestFirst = knowing
    .filter(({ children }) => children.inFlight === 0 && children.endedAt > allBeganAt)
    .sort((a, b) => b.children.endedAt - a.children.endedAt);
  return (call.opening && openerOf(call.opening, latestFirst)) ?? latestFirst[0] ?? null;
}

/**
 * A handshake takes long enough for other jobs to go on. Its own job has made no call since it began,
 * and jobs open their connections in the order in which they became ready.
 */
function openerOf({ openedAt, laterOnes }: NewConnection, latestFirst: Cause[]): Cause | undefined {
  const waiting = latestFirst.filter(({ children }) => children.endedAt <= openedAt);
  return waiting[laterOnes] ?? waiting.at(-1);
}
