// Jobs take turns where they can. But a worker may fetch several before it starts on any, and then
// their calls must be told apart.
import { best, type Cause } from './cause';
import type { Leads } from './leads';

/**
 * The job whose calls so far have had most of these values, or else the one whose last call has
 * just ended. Null when some rival is no job, or when nothing tells them apart.
 */
export function jobThatKnows(rivals: Cause[], values: number[], leads: Leads): Cause | null {
  if (!rivals.every(({ late }) => late)) return null;
  const known = ({ key }: Cause): number =>
    values.filter((value) => leads.get(key)?.values.has(value)).length;
  const allBeganAt = Math.max(...rivals.map(({ enteredAt }) => enteredAt));
  const readySince = ({ children }: Cause): number =>
    children.inFlight === 0 && children.endedAt > allBeganAt ? children.endedAt : 0;
  const [job, ...alike] = best(best(rivals, known), readySince);
  return job && alike.length === 0 ? job : null;
}
