// A difference holds values that no healthy run had. Whether such a value is content, as a voucher's
// code is, or just a fresh id, cannot be told by looking. A second run of the same plan tells.
import type { Redactor } from '../../../../wire/redaction';
import type { Period } from '../../../model/recording';
import type { Difference, ValueChange } from '../../../model/difference';
import { canonical, fingerprint, isRecord } from '../../../model/fingerprint';
import { wordsOfRecord } from '../history/observed-effects';
import type { History } from '../history/history';
import { align, isGap } from '../values/alignment';
import { describeMoment, momentOf } from '../values/times';
import { tokensOf } from '../values/tokens';
import { essenceOf, outlineOf } from './essence';
import { redactedAt, taggedAt, withNamesRedacted } from './secrets';

const LONGEST_TEXT = 200;
const LONGEST_LIST = 20;
const MOST_CHANGES = 12;
const VARIES = '<varies>';

/** Each value comes with its path, which may say that it is a secret. */
type Mapper = (value: unknown, path: string) => unknown;

/** A difference with each of its values from the app replaced, in a fixed order. */
function mapValues(
  difference: Difference,
  map: Mapper,
  mapUsual: Mapper = (usual) => usual,
): Difference {
  const mapChange = (change: ValueChange): ValueChange => ({
    ...change,
    value:
      change.value === undefined || change.type === 'moved'
        ? change.value
        : map(change.value, change.path),
    usual: change.usual === undefined ? undefined : mapUsual(change.usual, change.path),
  });
  const requests = difference.requests.map((request) => ({
    ...request,
    reply: request.reply.map(mapChange),
    effects: request.effects.map((effect) => ({
      ...effect,
      which: effect.which === undefined ? undefined : mapUsual(effect.which, ''),
      record: effect.record === undefined ? undefined : map(effect.record, ''),
      changes: effect.changes?.map(mapChange),
    })),
  }));
  return { ...difference, requests };
}

function valuesOf(difference: Difference): unknown[] {
  const values: unknown[] = [];
  mapValues(difference, (value) => values.push(value));
  return values;
}

function mapLeaves(value: unknown, map: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  if (!isRecord(value)) return map(value);
  return Object.fromEntries(
    Object.entries(value).map(([field, inner]) => [field, mapLeaves(inner, map)]),
  );
}

/** Replaces each time by its distance. */
export function withTimesDescribed(difference: Difference, now: Period): Difference {
  const describeToken = (token: string): string => {
    const moment = /\d\d/.test(token) ? momentOf(token, now) : undefined;
    const isFarNumber =
      moment?.notation === 'epoch' && Math.abs(moment.ms - now.to) > 400 * 86_400_000;
    return moment && !isFarNumber ? `<${describeMoment(moment, now)}>` : token;
  };
  const describeLeaf = (leaf: unknown): unknown => {
    if (typeof leaf !== 'string' && typeof leaf !== 'number') return leaf;
    const described = tokensOf(String(leaf)).map(describeToken).join('');
    return described === String(leaf) ? leaf : described;
  };
  return mapValues(difference, (value) => mapLeaves(value, describeLeaf));
}

/** Values that other plans have led to. One that comes up again is no fresh id. */
export class SeenValues {
  private readonly keys = new Set<string>();

  add(difference: Difference): void {
    mapValues(difference, (value, path) => this.keys.add(fingerprint([path, value])));
  }

  missingFrom(difference: Difference): unknown[] {
    const values: unknown[] = [];
    mapValues(difference, (value, path) => {
      if (!this.keys.has(fingerprint([path, value]))) values.push(value);
    });
    return values;
  }
}

/** Whether it holds a word that the healthy runs do not all have, and that may therefore be fresh. */
export function hasNovelWords(
  difference: Difference,
  healthy: History[],
  seen: SeenValues,
): boolean {
  const withoutDescriptions = (leaf: unknown): unknown =>
    typeof leaf === 'string'
      ? leaf.replace(/<a[^<>]*>/g, '')
      : typeof leaf === 'number'
        ? leaf
        : '';
  const words = seen
    .missingFrom(difference)
    .flatMap((value) => wordsOfRecord(mapLeaves(value, withoutDescriptions)));
  if (words.length === 0) return false;
  return healthy.map(wordsOfHistory).some((known) => words.some((word) => !known.has(word)));
}

const vocabularies = new WeakMap<History, Set<string>>();

function wordsOfHistory(history: History): Set<string> {
  const { requests, effects } = history;
  const contents = requests.flatMap(({ replies }) => replies.map(({ content }) => content));
  const words =
    vocabularies.get(history) ??
    new Set(wordsOfRecord([contents, effects.map(({ value }) => value)]));
  vocabularies.set(history, words);
  return words;
}

/** What two runs of a plan agree on. They must have the same outline. */
export function agreed(first: Difference, second: Difference): Difference {
  const others = valuesOf(second).reverse();
  const both = mapValues(first, (value) => agreedValue(value, others.pop()));
  const [one, other] = [first, second].map((it): Difference => ({
    ...it,
    requests: it.unexplained ?? [],
    unexplained: undefined,
  })) as [Difference, Difference];
  const areAlike = first.unexplained && outlineOf(essenceOf(one)) === outlineOf(essenceOf(other));
  return areAlike ? { ...both, unexplained: agreed(one, other).requests } : both;
}

function agreedValue(one: unknown, other: unknown): unknown {
  if (canonical(one) === canonical(other)) return one;
  if (Array.isArray(one) && Array.isArray(other) && one.length === other.length) {
    return one.map((item, at) => agreedValue(item, other[at]));
  }
  if (
    isRecord(one) &&
    isRecord(other) &&
    canonical(Object.keys(one)) === canonical(Object.keys(other))
  ) {
    return Object.fromEntries(
      Object.keys(one).map((key) => [key, agreedValue(one[key], other[key])]),
    );
  }
  if (typeof one !== 'string' || typeof other !== 'string') return VARIES;
  return align([one, other])
    .map((segment) => (isGap(segment) ? VARIES : segment))
    .join('');
}

/** Fit to be stored: with no secret, and with what is long cut short beside a digest of the whole. */
export function presentable(difference: Difference, redactor: Redactor): Difference {
  return onBothSides(difference, (one) => presented(one, redactor));
}

/** Does the same to the requests as they were before anything was set aside. */
export function onBothSides(
  difference: Difference,
  change: (difference: Difference) => Difference,
): Difference {
  const { unexplained, ...rest } = difference;
  const whole = unexplained && change({ ...rest, requests: unexplained }).requests;
  return { ...change(rest), ...(whole && { unexplained: whole }) };
}

function presented(difference: Difference, redactor: Redactor): Difference {
  const tagged: Mapper = (value, path) => shortened(taggedAt(path, value, redactor));
  // A whole record may hold a key that differs from one machine to the next.
  const present: Mapper = (value, path) =>
    path === '' ? shortened(redactedAt(path, value, redactor)) : tagged(value, path);
  const shown = withNamesRedacted(mapValues(difference, present, tagged), redactor);
  const requests = shown.requests.map((request) => ({
    ...request,
    reply: fewEnough(request.reply),
    effects: request.effects.map((effect) => ({
      ...effect,
      changes: effect.changes && fewEnough(effect.changes),
    })),
  }));
  return JSON.parse(JSON.stringify({ ...shown, requests })) as Difference;
}

function shortened(value: unknown): unknown {
  if (Array.isArray(value)) {
    const rest = value.slice(LONGEST_LIST);
    const more = rest.length > 0 ? [`<${rest.length} more, ${fingerprint(rest)}>`] : [];
    return [...value.slice(0, LONGEST_LIST).map(shortened), ...more];
  }
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shortened(inner)]));
  if (typeof value !== 'string' || value.length <= LONGEST_TEXT) return value;
  return `${value.slice(0, LONGEST_TEXT / 2)}… <${fingerprint(value)}>`;
}

function fewEnough(changes: ValueChange[]): ValueChange[] {
  const rest = changes.slice(MOST_CHANGES).map(({ path, type, value }) => [path, type, value]);
  if (rest.length === 0) return changes;
  const value = `<${rest.length} more changes, ${fingerprint(rest)}>`;
  return [...changes.slice(0, MOST_CHANGES), { path: '', type: 'added', value }];
}
