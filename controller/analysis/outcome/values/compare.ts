// Compares a value with those that the healthy runs had in the same place. What was the same in all
// of them is compared whole. What varied is held to its shape, and nothing is left out.
import type { Period } from '../../../model/recording';
import type { ValueChange } from '../../../model/difference';
import { canonical, isRecord } from '../../../model/fingerprint';
import { isIdKey } from '../../identity/fresh';
import { type Field, Links } from './links';
import { isInOrder, labelOf, newestItems, whichOf } from './lists';
import { pair, slotsOf } from './pairing';
import { describePattern, fill, type Filling, type Gap, gapsOf, learnPattern } from './pattern';
import { breaksRelation, type Inputs } from './relations';
import { changedPassages } from './text-changes';
import { isSameLifetime } from './times';

/** One healthy run's value, and when that run was. Undefined where the run had none. */
export interface Sample<Value = unknown> {
  value: Value;
  period: Period;
}

export interface Position extends Field {
  path: string;
  /** Its record has a twin, so nothing says which of them another record should link to. */
  unlinked?: boolean;
  /** By path, the table whose ids that field of its record holds. */
  references?: Map<string, string>;
}

/** Stands for the usual value of a record that has given way to another kind. */
export const OTHER_FIELDS = '<other fields>';

type ValueType = 'null' | 'undefined' | 'list' | 'record' | 'string' | 'number' | 'boolean';

/** One execution's values against the healthy ones. It remembers the links among them. */
export class ValueComparison {
  readonly links = new Links();
  /** Every place that varied between the healthy runs. */
  readonly varying: { position: Position; gap: Gap }[] = [];
  /** Lists whose order or length more healthy runs might show to be chance. */
  readonly doubtfulLists: Position[] = [];

  /** `inputs` are those of this execution and of the healthy runs, by their periods. */
  constructor(
    private readonly now: Period,
    private readonly inputs = new Map<Period, Inputs | undefined>(),
  ) {}

  /** A comparison for the same execution, which leaves this one as it is. */
  apart(): ValueComparison {
    return new ValueComparison(this.now, this.inputs);
  }

  changes(samples: Sample[], value: unknown, position: Position): ValueChange[] {
    const alike = samples.filter((sample) => typeOf(sample.value) === typeOf(value));
    if (alike.length === 0) return [replacement(samples, value, position)];
    if (Array.isArray(value)) return this.inList(alike as Sample<unknown[]>[], value, position);
    if (isRecord(value)) return this.inRecord(alike as Sample<typeof value>[], value, position);
    if (typeof value === 'string' || typeof value === 'number') {
      // The one run that had text here, where others had none, says nothing of its shape.
      const isUnlearned = alike.length === 1 && samples.length > 1;
      return isUnlearned ? [] : this.inText(alike, value, position);
    }
    const wasSeen = alike.some((sample) => sample.value === value);
    return wasSeen ? [] : [replacement(samples, value, position)];
  }

  private inText(samples: Sample[], value: string | number, position: Position): ValueChange[] {
    const text = String(value);
    const texts = samples.map((sample) => String(sample.value));
    if (texts.every((usual) => usual === text)) return [];
    const periods = samples.map(({ period }) => period);
    const { path, key } = position;
    if (texts.every((usual) => isSameLifetime(key, Number(usual), Number(text)))) return [];

    const pattern = learnPattern(texts, periods);
    for (const gap of gapsOf(pattern)) this.varying.push({ position, gap });
    const fillings = fill(pattern, text, this.now);
    if (fillings) {
      const inputsOf = (period: Period): Inputs => this.inputs.get(period) ?? {};
      const isUnrelated = ({ gap, text: number }: Filling): boolean =>
        gap.shape.kind === 'number' &&
        !isIdKey(key) &&
        breaksRelation(
          gap.samples.map(Number),
          periods.map(inputsOf),
          Number(number),
          inputsOf(this.now),
        );
      if (fillings.some(isUnrelated)) {
        const usual = '<a number that follows the request>';
        return [{ path, type: 'changed', value: '<another number>', usual }];
      }
      const broken = fillings.filter(
        (one) => !position.unlinked && !this.links.holds(one, position),
      );
      if (broken.length === 0) return [];
      return [{ path, type: 'changed', value: '<another id>', usual: '<the id used elsewhere>' }];
    }

    const target = position.references?.get(path);
    const standsForId = (number: string): boolean =>
      target !== undefined ||
      [key, key.toLowerCase()].some(isIdKey) ||
      [...'/#_-='].some((lead) => text.includes(lead + number));
    const isRenumbered = (usual: string, seen: string): boolean =>
      this.links.isRenumbered(usual, seen, target) && standsForId(seen);
    const typed = (shown: string): unknown =>
      typeof value === 'number' && String(Number(shown)) === shown ? Number(shown) : shown;
    return changedPassages(texts, periods, text, this.now, isRenumbered).map((passage) => ({
      path,
      type: 'changed',
      value: typed(passage.text),
      usual: typed(passage.usual),
    }));
  }

  private inRecord(
    samples: Sample<Record<string, unknown>>[],
    record: Record<string, unknown>,
    position: Position,
  ): ValueChange[] {
    const keyCounts = new Map<string, number>();
    for (const key of samples.flatMap(({ value }) => Object.keys(value))) {
      keyCounts.set(key, (keyCounts.get(key) ?? 0) + 1);
    }
    // A key that only one of several runs had is an id. Such entries are compared as a list.
    const ownKeys = samples
      .map(({ value }) => Object.keys(value).filter((key) => keyCounts.get(key) === 1))
      .filter(({ length }) => length > 0);
    // Unless it is a word, and no other run has a key of its own: that field is only seldom there.
    const hasIdKeys =
      samples.length > 1 &&
      (ownKeys.length > 1 || ownKeys.flat().some((key) => /[^\p{L}_]/u.test(key)));
    const isFixed = (key: string): boolean => !hasIdKeys || (keyCounts.get(key) ?? 0) > 1;
    const fixed = [...new Set([...keyCounts.keys(), ...Object.keys(record)])].filter(isFixed);

    const changes = fixed.flatMap((key) => {
      const inner = samples.map(({ value, period }) => ({ value: fieldOf(value, key), period }));
      return this.changes(inner, fieldOf(record, key), within(position, key));
    });
    const lost = changes.filter(({ type, path }) => type === 'absent' && isChildOf(position, path));
    // Another kind of record altogether is one change, which a new healthy field then leaves alone.
    if (lost.length > 1 && lost.length * 2 > keyCounts.size) {
      return [{ path: position.path, type: 'changed', value: record, usual: OTHER_FIELDS }];
    }
    if (!hasIdKeys) return changes;

    const entriesOf = (whole: Record<string, unknown>): unknown[] =>
      Object.entries(whole).flatMap(([key, value]) => (isFixed(key) ? [] : { key, value }));
    const lists = samples.map(({ value, period }) => ({ value: entriesOf(value), period }));
    return [...changes, ...this.inList(lists, entriesOf(record), position, false)];
  }

  private inList(
    allSamples: Sample<unknown[]>[],
    allItems: unknown[],
    position: Position,
    orderCounts = true,
  ): ValueChange[] {
    const { path } = position;
    const { lists, items } = newestItems(
      allSamples.map(({ value }) => value),
      allItems,
    );
    const slots = slotsOf(lists, (item) => item);
    const examples = slots.map((slot) => slot.items.at(-1));
    const partners = pair(examples, items);
    const varyingBefore = this.varying.length;

    const changes = items.flatMap((item, at): ValueChange[] => {
      const slot = slots[partners[at] ?? -1];
      if (!slot) return [{ path, type: 'extra-item', value: item }];
      const samples = slot.items.map((value, index) => ({
        value,
        period: (allSamples[slot.runs[index] ?? 0] as Sample).period,
      }));
      const place = items.length > 1 ? within(position, String(partners[at])) : position;
      const found = this.changes(samples, item, { ...place, key: position.key });
      const label = found.length > 0 && items.length > 1 ? labelOf(slot, slots) : undefined;
      if (label === undefined) return found;
      const named = within(position, label).path;
      return found.map((one) => ({ ...one, path: named + one.path.slice(place.path.length) }));
    });
    const paired = new Set(partners);
    const missing = slots.flatMap((slot, at): ValueChange[] =>
      slot.optional || paired.has(at)
        ? []
        : [{ path, type: 'missing-item', value: whichOf(slot, slots) }],
    );
    if (slots.length > 1 && this.varying.length > varyingBefore) this.doubtfulLists.push(position);

    const wasInOrder = (): boolean => lists.every((list) => isInOrder(pair(examples, list)));
    const isReordered = orderCounts && !isInOrder(partners) && wasInOrder();
    const reordered: ValueChange[] = isReordered ? [{ path, type: 'reordered' }] : [];
    return [...changes, ...missing, ...reordered];
  }
}

function typeOf(value: unknown): ValueType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  return isRecord(value) ? 'record' : (typeof value as ValueType);
}

/** Text from traffic may name a field `constructor` or `__proto__`. */
const fieldOf = (record: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(record, key) ? record[key] : undefined;

const within = (position: Position, key: string): Position => ({
  ...position,
  key,
  path: position.path === '' ? key : `${position.path}.${key}`,
});

const isChildOf = ({ path }: Position, other: string): boolean =>
  !other.slice(path === '' ? 0 : path.length + 1).includes('.');

function replacement(samples: Sample[], value: unknown, { path }: Position): ValueChange {
  const usual = describeSamples(samples.filter((sample) => sample.value !== undefined));
  if (value === undefined) return { path, type: 'absent', usual };
  return usual === undefined
    ? { path, type: 'added', value }
    : { path, type: 'changed', value, usual };
}

function describeSamples(samples: Sample[]): unknown {
  const usual = samples.at(-1)?.value;
  if (samples.every(({ value }) => canonical(value) === canonical(usual))) return usual;
  if (typeof usual === 'object' && usual !== null)
    return Array.isArray(usual) ? '<a list>' : '<a record>';
  const texts = samples.map(({ value }) => String(value));
  return describePattern(
    learnPattern(
      texts,
      samples.map(({ period }) => period),
    ),
  );
}
