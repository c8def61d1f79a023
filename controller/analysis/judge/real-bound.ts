// A bound allows faults that may fit no call of an app. A result names only those that were tried.
import type { Execution } from '../../model/execution';
import { compare } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import type { Bound, Fault, Plan, BoundPart } from '../../model/plan';
import type { BoundResult } from '../../model/result/run';
import type { RunHeader } from '../../model/run-header';
import type { Exploration } from '../search/explore';
import { callOf, planId } from '../search/plan';
import { formatMs, plural } from '../wording/quantities';
import { boundSentence } from '../wording/sentences';
import { firedIn } from './seen';

export function realBound(
  { command, bound, retained, watchedMs, since }: RunHeader,
  executions: Execution[],
  { order, pending }: Pick<Exploration, 'order' | 'pending'>,
): BoundResult {
  const searched = new Set(order);
  const counts = (plan: Plan): boolean => command === 'replay' || searched.has(planId(plan));
  const tried = firedIn(executions.filter(({ plan }) => counts(plan)));
  const faults = tried.length > 0 ? tried : pending.filter(counts).flat();
  const beyond = retained.filter(({ plan }) => !searched.has(planId(plan))).length;
  const cases = plural(beyond, 'retained case');
  const search = faults.length > 0 ? boundSentence(bound, partsReached(bound, faults)) : 'no fault';
  const scope = since?.onlyChanged
    ? 'only what has changed since the baseline, which is narrower than a full search: '
    : '';
  const watch = watchedMs === undefined ? '' : `; timers and retries within ${formatMs(watchedMs)}`;
  return {
    faults: kindsOf(bound, faults),
    protocols: inOrderOf(
      bound.protocols,
      faults.map((fault) => callOf(fault).protocol),
    ),
    maxFaults: bound.maxFaults,
    watchedMs,
    sentence:
      command === 'replay'
        ? `${cases} only, with no search`
        : `${scope}${search}${beyond > 0 ? `, and ${cases} besides` : ''}${watch}`,
  };
}

/** Protocols whose calls had the same faults go together. */
export function partsReached(bound: Bound, faults: Fault[]): BoundPart[] {
  const rows = [...groupBy(faults, (fault) => callOf(fault).protocol)]
    .map(([protocol, own]) => ({ protocol, kinds: kindsOf(bound, own) }))
    .sort((a, b) => compare(a.protocol, b.protocol));
  return [...groupBy(rows, ({ kinds }) => kinds.join()).values()].map((alike) => ({
    faults: alike[0].kinds,
    protocols: alike.map(({ protocol }) => protocol),
  }));
}

const kindsOf = (bound: Bound, faults: Fault[]): string[] =>
  inOrderOf(
    bound.faults,
    faults.map(({ kind }) => kind),
  );

function inOrderOf(allowed: string[], tried: string[]): string[] {
  const names = new Set(tried);
  return [...new Set([...allowed, ...names])].filter((name) => names.has(name));
}
