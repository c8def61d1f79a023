// Which retained cases a search begins with, and what it says of the others.
import { isWithin, narrowingOf } from '../../analysis/search/narrowing';
import { planId } from '../../analysis/search/plan';
import { plural } from '../../analysis/wording/quantities';
import { boundOf } from '../../config/load';
import { uniqueBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import type { Context } from '../../runtime/context';
import { readFailures } from '../../store/failures';
import { invocationToStore } from '../../store/invocation';
import type { RunRequest } from './conduct';
import { retainedCases } from './retained';
import { testIdentities } from './test-identity';

export function casesOfRun(
  { root, config }: Context,
  invocation: Invocation,
): Pick<RunRequest, 'cases' | 'narrowed' | 'notices'> {
  const testOf = testIdentities(root);
  const test = testOf(invocationToStore(invocation, config));
  const retained = retainedCases(root);
  const own = new Set(retained.filter(({ run }) => testOf(run) === test).map(({ id }) => id));
  const all = uniqueBy(
    retained.filter(({ id, run }) => !own.has(id) || testOf(run) === test),
    ({ id }) => id,
  );

  const narrowing = narrowingOf(invocation, boundOf(config));
  const cases = all.filter(({ plan }) => !narrowing || isWithin(plan, narrowing));
  const outside = all.length - cases.length;
  const foreign = readFailures(root).filter(({ run }) => testOf(run) !== test);
  const notices = [
    outside > 0 &&
      `This run is narrowed, and leaves out ${plural(outside, 'retained case')}: heckler replay`,
    foreign.length > 0 &&
      `Another test has ${plural(foreign.length, 'undecided failure')}, which only that test can clear: heckler replay ${foreign.map(({ plan }) => planId(plan)).join(' ')}`,
  ].filter((sentence) => sentence !== false);
  return { cases, narrowed: narrowing && true, notices };
}
