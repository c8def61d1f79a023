// A narrowed run looks at one part of the app for now. The project's own bound is in its config.
import type { Invocation } from '../../model/invocation';
import type { Bound, Plan } from '../../model/plan';
import { fitsOperation } from './bound';
import { callOf } from './plan';

const FILTERS = ['services', 'operations', 'faults', 'protocols'] as const;

/** Each filter that is absent lets everything through. */
export type Narrowing = Partial<Pick<Bound, (typeof FILTERS)[number]>>;

/** Undefined unless a filter was given on the command line. */
export function narrowingOf({ flags }: Invocation, bound: Bound): Narrowing | undefined {
  const given = FILTERS.filter((key) => flags[key] !== undefined && bound[key].length > 0);
  return given.length > 0 ? Object.fromEntries(given.map((key) => [key, bound[key]])) : undefined;
}

export function isWithin(
  plan: Plan,
  { services, operations, faults, protocols }: Narrowing,
): boolean {
  return plan.every((fault) => {
    const call = callOf(fault);
    const isEntry = fault.path.length === 1;
    return (
      (services?.some((name) => name === call.from || name === call.to) ?? true) &&
      (operations?.some((glob) => fitsOperation(glob, call)) ?? true) &&
      (faults?.includes(fault.kind) ?? true) &&
      (isEntry || (protocols?.includes(call.protocol) ?? true))
    );
  });
}

/** Whether a search within `outer` tries every plan of one within `inner`, and more. */
export function isNarrower(inner: Bound, outer: Bound): boolean {
  const includes = (wide: Bound, narrow: Bound): boolean =>
    FILTERS.every(
      (key) =>
        wide[key].length === 0 ||
        (narrow[key].length > 0 && narrow[key].every((name) => wide[key].includes(name))),
    );
  return includes(outer, inner) && !includes(inner, outer);
}
