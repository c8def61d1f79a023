// The plans on calls that are new or have changed since the baseline.
import type { Plan } from '../../model/plan';
import type { SearchScope } from '../../model/remembered';
import type { Exploration } from '../search/explore';

function changedIn(since: SearchScope | undefined): (plan: Plan) => boolean {
  const requests = new Set(since?.changed.map(({ test, call }) => `${call} ${test}`));
  return (plan) => plan.some(({ test, path }) => requests.has(`${path[0]?.id} ${test}`));
}

/** Otherwise they keep their order. */
export function changedFirst(plans: Plan[], since: SearchScope | undefined): Plan[] {
  const isChanged = changedIn(since);
  return [...plans.filter(isChanged), ...plans.filter((plan) => !isChanged(plan))];
}

/** The part of a search that the run is responsible for. */
export function withinScope(search: Exploration, since: SearchScope | undefined): Exploration {
  if (!since?.onlyChanged) return search;
  const isChanged = changedIn(since);
  return {
    ...search,
    pending: search.pending.filter(isChanged),
    pruned: search.pruned.filter(({ plan }) => isChanged(plan)),
  };
}
