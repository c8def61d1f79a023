import { canonical } from '../../../model/fingerprint';
import type { Tables } from '../../../model/outcome';
import { isIdKey, looksFresh, wordsOf } from '../../identity/fresh';
import { mapLeaves } from './leaves';
import { learnWordings, pricesIn, type Wording } from './wording';

/** What two healthy runs teach about values. */
export interface Volatility {
  /** The values at these paths look like ids, but were the same, and so are content. */
  stable: string[];
  /** The values at these paths differed. */
  volatile: string[];
  /** The lists at these paths differed in length, so they say nothing. */
  growing: string[];
  /** The lists at these paths differed only in order. */
  unordered: string[];
  /** The texts at these paths differed, but not the prices in them. */
  priced: string[];
  /** What stayed the same within the texts at a volatile path. */
  wordings: Record<string, Wording[]>;
}

export function learnVolatility(first: Tables, second: Tables): Volatility {
  const [before, after] = [profile(first), profile(second)];
  const shared = (kind: 'values' | 'lists'): [string, string[], string[]][] =>
    [...after[kind]].flatMap(([path, now]) => {
      const then = before[kind].get(path);
      return then ? [[path, then, now] as [string, string[], string[]]] : [];
    });
  const sameSet = (a: string[], b: string[]): boolean =>
    canonical([...a].sort()) === canonical([...b].sort());
  const volatility: Volatility = {
    stable: [],
    volatile: [],
    growing: [],
    unordered: [],
    priced: [],
    wordings: {},
  };
  for (const [path, then, now] of shared('lists')) {
    if (!sameSet(then, now)) volatility.growing.push(path);
  }
  for (const [path, then, now] of shared('values')) {
    if (!sameSet(then, now)) {
      volatility.volatile.push(path);
      volatility.wordings[path] = learnWordings(then, now);
      if (sameSet(then.flatMap(pricesIn), now.flatMap(pricesIn))) volatility.priced.push(path);
      continue;
    }
    if (now.some((value) => passesForId(path, value))) volatility.stable.push(path);
    const list = path.slice(0, Math.max(0, path.lastIndexOf('.*')));
    if (list && canonical(then) !== canonical(now)) volatility.unordered.push(list);
  }
  return volatility;
}

/** A field that was empty, or plain words, may still get a fresh id under a fault. */
const passesForId = (path: string, value: string): boolean =>
  (isIdKey(path.slice(path.lastIndexOf('.') + 1)) && value !== 'null' && value !== '') ||
  wordsOf(value).some(looksFresh);

function profile(tables: Tables): Record<'values' | 'lists', Map<string, string[]>> {
  const found = { values: new Map<string, string[]>(), lists: new Map<string, string[]>() };
  const note = (into: Map<string, string[]>, path: string, value: unknown): void => {
    if (!into.get(path)?.push(String(value))) into.set(path, [String(value)]);
  };
  for (const [table, records] of Object.entries(tables)) {
    for (const record of records) {
      mapLeaves(
        record,
        table,
        ({ path, value }) => note(found.values, path, value),
        (path, items) => note(found.lists, path, items.length),
      );
    }
  }
  return found;
}
