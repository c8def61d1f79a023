// What healthy runs teach about a list as a whole: its order, its growth and what sets an item apart.
import { canonical, isRecord } from '../../../model/fingerprint';
import { isOwnIdKey, type Slot } from './pairing';

const MOST_LABELLED = 200;

/** `partners` as `pair` gives them. */
export function isInOrder(partners: (number | undefined)[]): boolean {
  const paired = partners.filter((partner) => partner !== undefined);
  return paired.every((partner, at) => at === 0 || partner > (paired[at - 1] ?? 0));
}

/**
 * A list that nothing resets keeps what every earlier execution added, so only the items of the
 * latest say anything about it. Any other list is given whole.
 */
export function newestItems(
  lists: unknown[][],
  items: unknown[],
): { lists: unknown[][]; items: unknown[] } {
  const [earlier = [], later = []] = lists.slice(-2);
  const growth = later.length - earlier.length;
  const grewEachTime = lists.every(
    (list, run) => run === 0 || list.length - (lists[run - 1]?.length ?? 0) === growth,
  );
  if (lists.length < 2 || growth <= 0 || !grewEachTime) return { lists, items };

  const old = canonical(earlier);
  const isAppended = canonical(later.slice(0, earlier.length)) === old;
  if (!isAppended && canonical(later.slice(growth)) !== old) return { lists, items };
  const newest = (list: unknown[]): unknown[] =>
    isAppended ? list.slice(-growth) : list.slice(0, growth);
  return { lists: lists.map(newest), items: newest(items) };
}

/**
 * The first fields that are the same in every healthy run and that tell an item from the others.
 * Taking the first keeps them the same when a column is added at the end.
 */
export function whichOf(slot: Slot<unknown>, all: Slot<unknown>[]): unknown {
  const item = slot.items.at(-1);
  const others = all.filter((other) => other !== slot).map(({ items }) => items.at(-1));
  const isSteady = (read: (value: unknown) => unknown): boolean =>
    slot.items.every((sample) => canonical(read(sample)) === canonical(read(item)));
  if (others.length === 0) return undefined;
  if (!isRecord(item)) return isSteady((value) => value) ? item : undefined;

  const which: Record<string, unknown> = {};
  let lookalikes = others;
  for (const [key, value] of Object.entries(item)) {
    const read = (record: unknown): unknown => (isRecord(record) ? record[key] : undefined);
    if ((isOwnIdKey(key) && typeof value === 'number') || !isSteady(read)) continue;
    const left = lookalikes.filter((other) => canonical(read(other)) === canonical(value));
    if (left.length < lookalikes.length) which[key] = value;
    lookalikes = left;
  }
  return Object.keys(which).length > 0 ? which : undefined;
}

/** The one word that tells an item from the others. Unlike its place, it outlasts a new item. */
export function labelOf(slot: Slot<unknown>, all: Slot<unknown>[]): string | undefined {
  const which = all.length <= MOST_LABELLED ? whichOf(slot, all) : undefined;
  const [label, ...others] = isRecord(which) ? Object.values(which) : [];
  const isWord = typeof label === 'string' && /^\p{L}[\p{L}\d_-]{0,30}$/u.test(label);
  return isWord && others.length === 0 ? label : undefined;
}
