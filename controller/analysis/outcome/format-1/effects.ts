// An outcome in business terms, against the healthy one.
import { canonical, isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { CustomerReply, Effect, Inventory } from '../../../model/outcome';
import { moneyIn } from '../values/money';
import { comparableTo } from './comparable';
import type { CountedEffect } from './counted-effect';
import { restsOnWrites, writesPhrase } from './writes';

const MOST_DETAILS = 6;
const LONGEST_VALUE = 60;
const GOT: Record<CustomerReply['got'], string> = {
  success: 'a success',
  'client-error': 'a client error',
  'server-error': 'a server error',
  nothing: 'no reply',
};

/** `names` are the observations to show even when both outcomes have none of them. */
export function effectsOf(outcome: Inventory, healthy: Inventory, names: string[] = []): Effect[] {
  return countedEffects(outcome, healthy, names).map(
    ({ name, healthy, value, change, details }) => ({ name, healthy, value, change, details }),
  );
}

function countedEffects(
  outcome: Inventory,
  reference: Inventory,
  names: string[] = [],
): CountedEffect[] {
  const healthy = comparableTo(outcome, reference);
  const all = new Set([
    ...names,
    ...Object.keys(healthy.observations),
    ...Object.keys(outcome.observations),
  ]);
  return [...all].map((name) => {
    const records = outcome.observations[name] ?? [];
    const expected = healthy.observations[name] ?? [];
    const base = { name, healthy: quantity(expected), healthyCount: expected.length };
    if (outcome.unreported?.includes(name))
      return {
        ...base,
        value: 'not reported',
        count: null,
        isMoney: false,
        change: 'changed',
        details: [],
      };
    const details = differences(records, expected).slice(0, MOST_DETAILS);
    const growth = records.length - expected.length;
    const change =
      growth < 0 ? 'missing' : growth > 0 ? 'added' : details.length > 0 ? 'changed' : 'same';
    const isMoney = amountsIn(records) !== undefined;
    return { ...base, value: quantity(records), count: records.length, isMoney, change, details };
  });
}

/** `Charge 1 × $10, Order 0`. A long list keeps only what differs and what involves money. */
export function effectsSentence(outcome: Inventory, healthy: Inventory): string {
  const effects = countedEffects(outcome, healthy);
  const parts = restsOnWrites(outcome, healthy) ? [writesPhrase(effects)] : effectPhrases(effects);
  for (const service of outcome.crashed ?? []) parts.push(`${service} crashed`);
  return parts.join(', ') || 'no effects';
}

function effectPhrases(effects: CountedEffect[]): string[] {
  const shown =
    effects.length > 8
      ? effects.filter(({ change, isMoney }) => change !== 'same' || isMoney)
      : effects;
  const parts = shown.map(effectPhrase);
  if (shown.length < effects.length)
    parts.push(shown.length > 0 ? 'the rest as when healthy' : 'all as when healthy');
  return parts;
}

/** A count alone says enough when the effect is wholly absent, wholly new, or as usual. */
function effectPhrase(effect: CountedEffect): string {
  const {
    name,
    value,
    count,
    healthy,
    healthyCount,
    change,
    details: [detail],
  } = effect;
  if (change === 'same' || count === 0 || healthyCount === 0) return `${name} ${value}`;
  return `${name} ${value} (${(change !== 'added' && detail) || `healthy: ${healthy}`})`;
}

/** `a server error`, or with several entry requests, the ones that differ from the healthy run. */
export function customerSentence(outcome: Inventory, reference: Inventory): string {
  const { customer } = outcome;
  const healthy = comparableTo(outcome, reference);
  const phrase = (reply: CustomerReply): string => {
    const expected = healthy.customer.find(({ request }) => request === reply.request);
    if (reply.got !== 'success' || expected?.got !== 'success') return GOT[reply.got];
    const [change] = fieldChanges(reply.body, expected.body);
    return change ? `a success with a different body (${change})` : GOT.success;
  };
  const [only] = customer;
  if (!only) return GOT.nothing;
  if (customer.length === 1 && healthy.customer.length <= 1) return phrase(only);

  const usual = new Set(healthy.customer.map(canonical));
  const unusual = customer.filter((reply) => !usual.has(canonical(reply)));
  if (unusual.length > 0)
    return unusual.map((reply) => `${phrase(reply)} for ${reply.request}`).join(' and ');
  return customer.length < healthy.customer.length
    ? 'the usual replies until the test stopped'
    : 'the usual replies';
}

/** Higher is worse: half-done work, above all with money in it, and then doubled work. */
export function severityOf(outcome: Inventory, healthy: Inventory): number {
  const effects = countedEffects(outcome, healthy);
  const count = (test: (effect: CountedEffect) => boolean): number => effects.filter(test).length;
  const missing = count(({ change }) => change === 'missing');
  const done = count((effect) => effect.count !== 0 && effect.healthyCount > 0);
  const moneyMoved = count(({ isMoney, healthyCount }) => isMoney && healthyCount > 0) > 0;
  const doubled = count(({ change, healthyCount }) => change === 'added' && healthyCount > 0);
  const refused = outcome.customer.some(({ got }) => got !== 'success');
  return (
    (missing > 0 && done > 0 ? missing * (moneyMoved ? 20 : 5) : 0) +
    doubled * 40 +
    (refused && moneyMoved ? 30 : 0) +
    (outcome.crashed ? 25 : 0) +
    count(({ change }) => change === 'added' || change === 'changed')
  );
}

/** The records by their amounts of money, if each has one and few of them differ. */
function amountsIn(records: unknown[]): Map<string | undefined, unknown[]> | undefined {
  const amounts = groupBy(records, moneyIn);
  return records.length === 0 || amounts.has(undefined) || amounts.size > 3 ? undefined : amounts;
}

function quantity(records: unknown[]): string {
  const amounts = amountsIn(records);
  if (!amounts) return String(records.length);
  return [...amounts].map(([amount, group]) => `${group.length} × ${amount}`).join(' + ');
}

function differences(records: unknown[], expected: unknown[]): string[] {
  const extra = without(records, expected);
  const lacking = without(expected, records);
  if (extra.length === lacking.length)
    return extra.flatMap((record, at) => fieldChanges(record, lacking[at]));
  return [
    ...lacking.slice(0, MOST_DETAILS).flatMap((record) => brief('missing', record, expected)),
    ...extra.slice(0, MOST_DETAILS).flatMap((record) => brief('extra', record, records)),
  ];
}

function without(records: unknown[], others: unknown[]): unknown[] {
  const remaining = groupBy(others.map(nameless), (text) => text);
  return records.filter((record) => remaining.get(nameless(record))?.pop() === undefined);
}

/** A record's own number shifts when an earlier record is missing, without it having changed. */
const nameless = (record: unknown): string =>
  canonical(isRecord(record) && /^<.*>$/.test(String(record.id)) ? { ...record, id: '' } : record);

function fieldChanges(value: unknown, expected: unknown, path = ''): string[] {
  if (canonical(value) === canonical(expected)) return [];
  if (isRecord(value) && isRecord(expected)) {
    return Object.keys({ ...expected, ...value }).flatMap((key) =>
      fieldChanges(value[key], expected[key], path ? `${path}.${key}` : key),
    );
  }
  const from = excerptStart(value, expected);
  return [`${path && `${path} `}${show(value, from)} instead of ${show(expected, from)}`];
}

/** Long values, such as two pages, are shown from just before they part. */
function excerptStart(value: unknown, expected: unknown): number {
  const [one, other] = [textOf(value), textOf(expected)];
  if (Math.max(one.length, other.length) <= LONGEST_VALUE) return 0;
  const parting = one.split('').findIndex((character, at) => character !== other[at]);
  return parting > LONGEST_VALUE / 2 ? parting - LONGEST_VALUE / 4 : 0;
}

/** What sets a record apart from the others of its kind; for an only one, its first fields. */
function brief(what: string, record: unknown, kind: unknown[]): string[] {
  const isOnly = kind.length === 1;
  const differs = (value: unknown, pick: (other: unknown) => unknown): boolean =>
    isOnly || kind.some((other) => canonical(pick(other)) !== canonical(value));
  if (!isRecord(record))
    return differs(record, (other) => other) ? [`${what}: ${show(record)}`] : [];
  const fields = Object.entries(record)
    .filter(
      ([key, value]) =>
        !/^<[^<>]*>$/.test(String(value)) &&
        differs(value, (other) => isRecord(other) && other[key]),
    )
    .slice(0, isOnly ? 4 : 1)
    .map(([key, value]) => `${key} ${show(value)}`);
  return fields.length > 0 ? [`${what}: ${fields.join(', ')}`] : [];
}

const textOf = (value: unknown): string =>
  value === undefined ? 'nothing' : JSON.stringify(value);

function show(value: unknown, from = 0): string {
  const text = `${from > 0 ? '…' : ''}${textOf(value).slice(from)}`;
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}
