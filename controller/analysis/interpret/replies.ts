// The replies that calls got, as digests that can be compared between executions.
import { parseBody } from '../../../wire/content';
import { canonical, fingerprint, isRecord } from '../../model/fingerprint';
import { groupBy } from '../../model/group';
import { isEpoch, looksFresh, replaceTimes, replaceWords } from '../identity/fresh';
import type { Identified } from '../identity/identify';

type Replied = Pick<Identified, 'name' | 'record'>;

/** The places in replies that differed between two healthy runs: `stock GET /items.left`. */
export type Volatility = string[];

/** One value of a reply. The items of a list share a path. */
type Leaf = [path: string, value: unknown];

export function learnVolatility(first: Replied[], second: Replied[]): Volatility {
  const [before, after] = [valuesByPath(first), valuesByPath(second)];
  return [...after.keys()].filter(
    (path) => before.has(path) && before.get(path) !== after.get(path),
  );
}

/** Equal for two replies that differ only in fresh ids, times and volatile places. */
export function replyDigest(call: Replied, volatility: ReadonlySet<string>): string {
  const leaves = leavesOf(call);
  const varying = new Set(leaves.map(([path]) => path).filter((path) => volatility.has(path)));
  return fingerprint([[...varying].sort(), leaves.filter(([path]) => !varying.has(path))]);
}

function valuesByPath(calls: Replied[]): Map<string, string> {
  const byPath = groupBy(calls.flatMap(leavesOf), ([path]) => path);
  return new Map(
    [...byPath].map(([path, leaves]) => [path, canonical(leaves.map(([, value]) => value))]),
  );
}

function leavesOf({ name, record }: Replied): Leaf[] {
  const got = record.substitute ?? record.reply;
  if (got?.class !== 'success') return [];
  return leavesIn(parseBody(got.body, got.headers), `${name.to} ${name.operation}`);
}

function leavesIn(value: unknown, path: string, key = ''): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesIn(item, `${path}.*`, key));
  if (isRecord(value)) {
    return Object.entries(value).flatMap(([field, inner]) =>
      leavesIn(inner, `${path}.${withoutFreshWords(field)}`, field),
    );
  }
  if (isEpoch(key, value)) return [[path, '<time>']];
  return [[path, typeof value === 'string' ? withoutFreshWords(value) : value]];
}

const withoutFreshWords = (text: string): string =>
  replaceWords(replaceTimes(text, '<time>'), (word) => (looksFresh(word) ? '<id>' : word));
