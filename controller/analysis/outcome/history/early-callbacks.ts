// A webhook that comes while its sender is answering another call looks like a step of that call.
// It is known by its kind, but only while there are no more of them than the healthy runs account for.
import { groupBy } from '../../../model/group';
import type { Identified } from '../../identity/identify';
import { shapeKey } from '../../identity/name';

/** For each kind of call that was always a callback: the kinds of call that set it off, and how many for each. */
export type CallbackRates = Record<string, { causes: string[]; rate: number }>;

const kindOf = ({ name }: Identified): string => shapeKey(name);

function rateOf(callbacks: Identified[], causes: string[], calls: Identified[]): number {
  const answered = calls.filter((call) => call.record.reply && causes.includes(kindOf(call)));
  return callbacks.length / Math.max(1, answered.length);
}

export function callbackRates(healthy: Identified[]): CallbackRates {
  const rates: CallbackRates = {};
  for (const [kind, alike] of groupBy(healthy, kindOf)) {
    if (!alike.every(({ record }) => record.callback)) continue;
    const parents = healthy.filter(({ name }) => alike.some(({ parent }) => parent === name.id));
    const causes = [...new Set(parents.map(kindOf))];
    rates[kind] = { causes, rate: rateOf(alike, causes, healthy) };
  }
  return rates;
}

export function withEarlyCallbacks(calls: Identified[], rates: CallbackRates): Identified[] {
  const known = new Set(
    Object.entries(rates).flatMap(([kind, { causes, rate }]) => {
      const alike = calls.filter((call) => kindOf(call) === kind);
      return rateOf(alike, causes, calls) <= rate ? alike : [];
    }),
  );
  return calls.map((call) =>
    known.has(call) ? { ...call, record: { ...call.record, callback: true } } : call,
  );
}
