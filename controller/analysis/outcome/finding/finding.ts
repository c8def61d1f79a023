// The fourth step: what the customer was told, what really happened, and what harm that is.
import {
  type Difference,
  EFFECT_SOURCES,
  type EffectCount,
  type EffectDifference,
  type RequestDifference,
} from '../../../model/difference';
import { canonical, compare } from '../../../model/fingerprint';
import { groupBy, uniqueBy } from '../../../model/group';
import { differ, type RequestFindings } from '../differences/differ';
import { explain, type ExplainedRequest } from '../explained/explain';
import { quotesInjected } from '../explained/rules';
import type { Variation } from '../explained/variations';
import type { History, Roles, SeenEffect } from '../history/history';
import { isInternal, isOfQueue, placedAmong } from '../history/records';
import { ValueComparison } from '../values/compare';
import { moneyIn, priced, type Prices } from '../values/money';
import { isUnprovoked, onlyReveals } from './aftermath';
import { harmOfRequest, requestName } from './harm';

const comparisonOf = (healthy: History[], history: History): ValueComparison =>
  new ValueComparison(
    history.period,
    new Map([...healthy, history].map(({ period, inputs }) => [period, inputs])),
  );

/** Its values are raw: see `presentable`. `values` is left holding what it met on the way. */
export function findingOf(
  healthy: History[],
  history: History,
  { values = comparisonOf(healthy, history), variations = [] as Variation[] } = {},
): Difference {
  const reference = healthy.at(-1) as History;
  const roles: Roles = Object.assign({}, ...[...healthy, history].map((one) => one.roles));
  const differences = differ(healthy, history, values, roles);
  const { requests, internal, excuses } = explain(differences, history, roles, variations);
  const { unreported, stillQueued } = differences;

  const explained = harmed(
    requests.filter(({ isAside }) => !isAside),
    history,
    reference.prices,
  );
  const unexplained = harmed(
    requests.map((one) => ({ ...one, reply: one.findings.reply, effects: one.unexplained })),
    history,
    reference.prices,
  );
  return {
    format: 2,
    requests: explained,
    ...(unreported.length > 0 && { unreported }),
    ...(history.crashed.length > 0 && { crashed: history.crashed }),
    ...(stillQueued.length > 0 && { stillQueued }),
    ...(internal.length > 0 && { internal }),
    ...(excuses.length > 0 && { excuses }),
    ...(canonical(unexplained) !== canonical(explained) && { unexplained }),
    counts: countsOf(reference, history, roles),
    requestCount: reference.requests.length,
  };
}

export const differs = (request: RequestDifference): boolean =>
  Boolean(request.failed ?? request.unexpected ?? request.status ?? request.gotFirst) ||
  request.reply.length + request.effects.length > 0;

/** The requests that differ, each with its harm. */
function harmed(
  requests: ExplainedRequest[],
  history: History,
  prices?: Prices,
): RequestDifference[] {
  const failures: RequestFindings[] = [];
  let after: string | undefined;
  return requests.flatMap(({ findings, reply: finding, effects }): RequestDifference[] => {
    const { got, status, usualStatus, gotFirst, reply, failed } = finding;
    const [{ name, route, faulted }] = findings.attempts;
    const unexpected = findings.usual.length === 0;
    const echoesFault = failed && got === 'success' && quotesInjected(canonical(reply), history);
    const difference = {
      ...{ request: name, got, status, usualStatus, gotFirst, reply },
      effects: counted(effects).map((it) => ({ ...it, money: priced(it.money, prices) })),
      ...(route && { route }),
      ...(after && !faulted && { after }),
      ...(failed && { failed }),
      ...(echoesFault && { echoesFault }),
      ...(unexpected && { unexpected }),
      ...(isUnprovoked(findings, failures) && { unprovoked: true }),
    };
    if (faulted) after = failed ? undefined : requestName(difference);
    if (!differs(difference)) return [];
    const isEcho = onlyReveals(difference, findings, failures);
    if (failed) failures.push(findings);
    return [{ ...difference, harm: isEcho ? undefined : harmOfRequest(difference) }];
  });
}

/** Rows that differ alike are one difference, whatever each of them is called. */
function counted(effects: EffectDifference[]): EffectDifference[] {
  const rank = ({ source }: EffectDifference): number => EFFECT_SOURCES.indexOf(source);
  return [...groupBy(effects, (effect) => canonical({ ...effect, label: '' })).values()]
    .map((alike) => ({ ...alike[0], count: alike.length }))
    .sort((a, b) => rank(a) - rank(b));
}

function countsOf(reference: History, history: History, roles: Roles): EffectCount[] {
  const [usual, seen] = [reference, history].map(({ effects }) =>
    groupBy(effects, ({ name }) => name),
  );
  const amountsOf = (effects: SeenEffect[] = []): EffectCount['amounts'] =>
    effects
      .map(({ value }) => priced(moneyIn(value), reference.prices) ?? null)
      .sort((a, b) => compare(a ?? '', b ?? ''));
  const observed = reference.observed.map(
    (name): Pick<SeenEffect, 'name' | 'source' | 'records'> => ({ name, source: 'observation' }),
  );
  return uniqueBy([...observed, ...reference.effects, ...history.effects], ({ name }) => name)
    .filter((effect) => !isOfQueue(effect, roles))
    .map(({ name, source, ...effect }) => ({
      name,
      source: isInternal(placedAmong(effect, roles)?.role) ? ('bookkeeping' as const) : source,
      amounts: amountsOf(seen?.get(name)),
      usualAmounts: amountsOf(usual?.get(name)),
    }))
    .sort((a, b) => EFFECT_SOURCES.indexOf(a.source) - EFFECT_SOURCES.indexOf(b.source));
}
