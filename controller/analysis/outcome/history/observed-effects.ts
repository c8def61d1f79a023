// The effects that observations show, each tied to the entry request that most likely caused it.
import { canonical, isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import type { Tables } from '../../../model/outcome';
import { OWN_IDS, pair } from '../values/pairing';
import { wordTokensOf } from '../values/tokens';
import type { RequestTrace } from './events';
import type { SeenEffect } from './history';

const LONGEST_READ = 4096;

export const REMOVED = ' (removed)';

/** The observations that hold, when a run begins, what the run before added, and yet do not grow. */
export function clearedIn(runs: { before: Tables; after: Tables }[]): string[] {
  const texts = (records: unknown[] = []): string[] => records.map(canonical);
  return Object.keys(runs[0]?.before ?? {}).filter((name) =>
    runs.slice(1).some((run, at) => {
      const [start, next] = [texts(runs[at]?.before[name]), texts(run.before[name])];
      const wasAdded = (record: string): boolean => !start.includes(record);
      const partners = new Set(predecessors(run.before[name] ?? [], run.after[name] ?? []));
      return next.some(wasAdded) && (next.length > start.length || partners.has(undefined));
    }),
  );
}

/**
 * `before` has only the observations that could be read before the test. `services` says whom each
 * observation asks.
 */
export function observedEffects(
  after: Tables,
  before: Tables,
  traces: RequestTrace[],
  services: Record<string, string>,
): SeenEffect[] {
  if (Object.keys(after).length === 0) return [];
  const causeOf = causeFinder(traces);
  return Object.entries(after).flatMap(([name, records]) => {
    const earlier = before[name] ?? [];
    const partners = predecessors(earlier, records);
    const noun = /^\p{Lu}\p{Ll}/u.test(name) ? name.charAt(0).toLowerCase() + name.slice(1) : name;
    const present = records.map((value, at): SeenEffect => {
      const was = earlier[partners[at] ?? -1];
      return {
        name,
        noun,
        source: 'observation',
        request: causeOf(value),
        value,
        before: was,
        idField: idFieldOf(value),
        observedAt: services[name],
        untouched: was !== undefined && canonical(was) === canonical(value),
      };
    });
    const kept = new Set(partners);
    const removed = earlier
      .filter((_, at) => !kept.has(at))
      .map((value): SeenEffect => ({
        name: `${name}${REMOVED}`,
        noun: `removal of the ${noun}`,
        source: 'observation',
        request: causeOf(value),
        value,
      }));
    return [...present, ...removed];
  });
}

const idFieldOf = (record: unknown): string | undefined =>
  isRecord(record) ? OWN_IDS.find((field) => field in record) : undefined;

/** For each record, which one it was before: the one with its id, or else the one most like it. */
function predecessors(earlier: unknown[], records: unknown[]): (number | undefined)[] {
  const idOf = (record: unknown): string | undefined => {
    const field = idFieldOf(record);
    return field && isRecord(record) ? canonical(record[field]) : undefined;
  };
  if ([...earlier, ...records].some((record) => !idOf(record))) return pair(earlier, records);
  const byId = groupBy([...earlier.keys()].reverse(), (at) => idOf(earlier[at]));
  return records.map((record) => byId.get(idOf(record))?.pop());
}

export const wordsOfRecord = (record: unknown): string[] =>
  typeof record === 'object' && record !== null
    ? Object.values(record).flatMap(wordsOfRecord)
    : wordTokensOf(String(record).slice(0, LONGEST_READ));

/** Of the requests that write, the first whose traffic holds most of a record's rarer words. */
function causeFinder(traces: RequestTrace[]): (record: unknown) => string | undefined {
  const writing = traces.filter(({ entries, caused }) =>
    [...entries, ...caused].some(({ record }) => record.write),
  );
  if (writing.length < 2) return () => writing[0]?.key;
  const uses = writing.flatMap((trace) =>
    [...wordsOfTrace(trace)].map((word) => ({ word, trace })),
  );
  const users = groupBy(uses, ({ word }) => word);
  return (record) => {
    const scores = new Map(writing.map((trace) => [trace, 0]));
    for (const word of wordsOfRecord(record)) {
      const using = users.get(word) ?? [];
      for (const { trace } of using) scores.set(trace, (scores.get(trace) ?? 0) + 1 / using.length);
    }
    const best = Math.max(...scores.values());
    return best > 0 ? writing.find((trace) => scores.get(trace) === best)?.key : undefined;
  };
}

function wordsOfTrace({ entries, caused }: RequestTrace): Set<string> {
  const texts = [...entries, ...caused].flatMap(({ record: { operation, request, reply } }) => [
    operation,
    request.body,
    reply?.body ?? '',
  ]);
  return new Set(texts.flatMap((text) => wordTokensOf(text.slice(0, LONGEST_READ))));
}
