import type { CallShape } from '../../../wire/call';
import { groupBy, uniqueBy } from '../../model/group';
import { kindKeyOf } from './kinds';

/** A Redis client sends a script whole the first time, and by its digest from then on. */
const workKeyOf = (call: CallShape): string =>
  kindKeyOf({ ...call, operation: call.operation.replace(/^EVALSHA/, 'EVAL') });

/** Calls that might be one call under two names: they differ as if by an id that is not learned yet. */
const familyOf = ({ from, to, operation }: CallShape): string =>
  `${from} ${to} ${operation.split(' ')[0]} ${operation.split('/').length}`;

/** The calls of one run that none of the `final` runs makes, and that no other call has replaced. */
export function vanishedCalls(run: CallShape[], final: CallShape[]): CallShape[] {
  const newcomers = groupBy(onlyIn(final, run), familyOf);
  return [...groupBy(onlyIn(run, final), familyOf)].flatMap(([family, gone]) =>
    gone.length > (newcomers.get(family)?.length ?? 0) ? gone : [],
  );
}

export function onlyIn(calls: CallShape[], others: CallShape[]): CallShape[] {
  const kinds = new Set(others.map(workKeyOf));
  return uniqueBy(calls, workKeyOf).filter((call) => !kinds.has(workKeyOf(call)));
}
