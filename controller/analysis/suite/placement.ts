// Finds the test that a retained case belongs to today. Tests are renamed, moved and split.
import type { Plan } from '../../model/plan';
import { type TestPart, WHOLE_SUITE } from '../../model/suite';
import { CallTree } from '../identity/path';
import { callOf, inTest, testOf } from '../search/plan';

type KnownTest = Pick<TestPart, 'name' | 'healthy'>;

/** The case's own test if it is still there, or else one that makes its calls. */
export function placeCase(plan: Plan, tests: KnownTest[]): Plan | undefined {
  const own = tests.find(({ name }) => name === testOf(plan));
  const [inOwn] = own ? rebound(plan, own) : [];
  if (inOwn) return inOwn.plan;
  const found = tests.flatMap((test) => rebound(plan, test));
  // A later fault may land on a retry, which no healthy run shows.
  return found.sort((a, b) => b.reached - a.reached || a.size - b.size)[0]?.plan;
}

/** For a case that no test has the calls of: running it there shows that they are gone. */
export const inWholeSuite = (plan: Plan, tests: KnownTest[]): Plan | undefined =>
  tests.some(({ name }) => name === WHOLE_SUITE) ? inTest(plan, WHOLE_SUITE) : undefined;

/** Nothing, unless the test sends the entry requests that the plan's calls descend from. */
function rebound(
  stored: Plan,
  { name, healthy }: KnownTest,
): { plan: Plan; reached: number; size: number }[] {
  const tree = new CallTree(healthy.calls);
  const plan = inTest(
    stored.map((fault) => ({ ...fault, path: tree.rebind(fault.path) })),
    name,
  );
  if (!plan.every(({ path }) => tree.get(path[0]?.id ?? null))) return [];
  const reached = plan.filter((fault) => tree.get(callOf(fault).id)).length;
  return [{ plan, reached, size: tree.calls.length }];
}
