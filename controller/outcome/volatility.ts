import { canonical } from '../fingerprint';
import { mapLeaves, type Tables } from './leaves';

/** What two healthy runs teach about values. */
export interface Volatility {
  /** The values at these paths were the same, so they are content even if they look like ids. */
  stable: string[];
  /** The values at these paths differed. */
  volatile: string[];
  /** The lists at these paths differed in length, so they say nothing. */
  growing: string[];
  /** The lists at these paths differed only in order. */
  unordered: string[];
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
  const volatility: Volatility = { stable: [], volatile: [], growing: [], unordered: [] };
  for (const [path, then, now] of shared('lists')) {
    if (!sameSet(then, now)) volatility.growing.push(path);
  }
  for (const [path, then, now] of shared('values')) {
    volatility[sameSet(then, now) ? 'stable' : 'volatile'].push(path);
    const list = path.slice(0, Math.max(0, path.lastIndexOf('.*')));
    if (list && sameSet(then, now) && canonical(then) !== canonical(now))
      volatility.unordered.push(list);
  }
  return volatility;
}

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
