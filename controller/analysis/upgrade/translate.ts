// Format 2 names some calls differently, such as GraphQL's. The same call is then known by its place.
import type { Call, CallPath, PathStep } from '../../model/call';
import type { Plan } from '../../model/plan';
import { attemptKey, nameCall } from '../identity/name';
import type { CallTree } from '../identity/path';

/** `before` and `after` are the healthy calls of one test, as each format names them. */
export function translate(plan: Plan, before: CallTree, after: CallTree): Plan {
  return plan.map((fault) => {
    let path: CallPath = [];
    for (const step of fault.path) {
      const parent = path.at(-1)?.id ?? null;
      const same = { ...step, ...nameCall(parent, step) };
      const found = after.get(same.id) ?? counterpart(step, before, after.childrenOf(parent));
      path = found ? after.pathTo(found) : [...path, same];
    }
    return { ...fault, path };
  });
}

function counterpart(step: PathStep, before: CallTree, candidates: Call[]): Call | undefined {
  const call = before.get(step.id);
  if (!call) return undefined;
  const onSameRoute = (calls: Call[]): Call[] =>
    calls.filter(({ from, to }) => from === call.from && to === call.to);
  const [old, renamed] = [before.childrenOf(call.parent), candidates].map(onSameRoute);
  if (old?.length === renamed?.length) return renamed?.[old?.indexOf(call) ?? -1];
  // Once a suite is split, each test counts its own entry requests.
  return call.parent === null
    ? candidates.find((other) => attemptKey(other) === attemptKey(call))
    : undefined;
}
