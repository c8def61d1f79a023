// Finds which items of two lists are the same item, though their ids, times and order may differ.
import { isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import { wordTokensOf } from './tokens';

/** Past this many ways of pairing what is left, items are paired in their order. */
const MOST_COMBINATIONS = 10_000;
const LONGEST_TEXT_READ = 2000;

/** The counterparts of one item in each healthy run. It is `optional` if some run lacked it. */
export interface Slot<Item> {
  items: Item[];
  /** The healthy run of each item. */
  runs: number[];
  optional: boolean;
}

/** For each item of `right`, the index of its counterpart in `left`. As many are paired as can be. */
export function pair(left: unknown[], right: unknown[]): (number | undefined)[] {
  if (left.length === 1 && right.length === 1) return [0];
  const [lefts, rights] = [left.map(featuresOf), right.map(featuresOf)];
  const leftSignatures = signaturesOf(lefts, rights);
  const waiting = groupBy([...left.keys()].reverse(), (index) => leftSignatures[index]);
  const partners = signaturesOf(rights, lefts).map((signature) => waiting.get(signature)?.pop());

  const freeLeft = [...waiting.values()].flat().sort((a, b) => a - b);
  const freeRight = [...right.keys()].filter((index) => partners[index] === undefined);
  if (freeLeft.length * freeRight.length > MOST_COMBINATIONS) {
    freeRight.forEach((index, at) => (partners[index] = freeLeft[at]));
    return partners;
  }
  const likeness = (one: Set<string> = new Set(), other: Set<string> = new Set()): number =>
    [...one].filter((feature) => other.has(feature)).length;
  const candidates = freeRight
    .flatMap((r) => freeLeft.map((l) => ({ l, r, score: likeness(lefts[l], rights[r]) })))
    .sort((a, b) => b.score - a.score);
  const taken = new Set<number>();
  for (const { l, r } of candidates) {
    if (taken.has(l) || partners[r] !== undefined) continue;
    taken.add(l);
    partners[r] = l;
  }
  return partners;
}

/** Lines up the lists of all healthy runs, in the order of the last. */
export function slotsOf<Item>(lists: Item[][], valueOf: (item: Item) => unknown): Slot<Item>[] {
  const slots: Slot<Item>[] = [];
  for (const [run, list] of [...lists.entries()].reverse()) {
    const examples = slots.map(({ items }) => valueOf(items.at(-1) as Item));
    pair(examples, list.map(valueOf)).forEach((partner, at) => {
      const slot = partner === undefined ? undefined : slots[partner];
      if (!slot) return slots.push({ items: [list[at] as Item], runs: [run], optional: true });
      slot.items.unshift(list[at] as Item);
      slot.runs.unshift(run);
    });
  }
  return slots.map((slot) => ({ ...slot, optional: slot.runs.length < lists.length }));
}

/** Equal for items that differ only in what the other list has nowhere. */
export function signaturesOf(items: Set<string>[], others: Set<string>[]): string[] {
  const known = new Set(others.flatMap((features) => [...features]));
  return items.map((features) =>
    [...features]
      .filter((feature) => known.has(feature))
      .sort()
      .join('\n'),
  );
}

/** A value's words, each with its place. Counters and times are left out: they match by chance. */
export function featuresOf(value: unknown): Set<string> {
  const features = new Set<string>();
  const visit = (inner: unknown, path: string, key: string): void => {
    if (Array.isArray(inner)) return inner.forEach((item) => visit(item, path, key));
    if (isRecord(inner)) {
      return Object.entries(inner).forEach(([name, field]) =>
        visit(field, `${path}.${name}`, name),
      );
    }
    const text = String(inner).slice(0, LONGEST_TEXT_READ);
    if (isOwnIdKey(key) && /^\d+$/.test(text)) return;
    for (const word of wordTokensOf(text)) if (!word.includes(':')) features.add(`${path} ${word}`);
  };
  visit(value, '', '');
  return features;
}

export const OWN_IDS = ['id', '_id', 'uuid'];

export const isOwnIdKey = (key: string): boolean => OWN_IDS.includes(key);
