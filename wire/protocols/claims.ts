// Reads a statement as a worker's request for jobs. Only what then happens shows that it is one.
import type { TableClaim } from './traits';

const TABLE = /(?:only )?(?:([\w$]+)\.)?([\w$]+)/.source;
const FROM = new RegExp(`\\bfrom ${TABLE}`);
const TAKING = new RegExp(`^(?:update|delete from) ${TABLE}.* returning `);
const LOCK = / for (?:no key )?update\b/g;
const INNERMOST = /\([^()]*\)/g;
const BY_ID = /\bid (= |in ?\()\?/;
const COUNTS = /^select .*\b(count|max|min|sum|exists) ?\(.*\bfrom\b/;
const DUE = /([\w$]+) <=? (?:[\w.]*now\(\)|(?:current|utc|unix)_timestamp|clock_timestamp\(\)|\?)/g;

export function claimIn(operation: string): TableClaim | undefined {
  const statement = operation.replace(/["`]/g, '').toLowerCase();
  const skips = statement.includes(' skip locked');
  if (!skips && (BY_ID.test(statement) || COUNTS.test(statement))) return undefined;
  // A query within the one that takes the job may lock other rows first.
  const lockAt = [...statement.matchAll(LOCK)].at(-1)?.index ?? -1;
  const taken = lockAt < 0 ? TAKING.exec(statement) : FROM.exec(queryEndingAt(statement, lockAt));
  const read = statement.startsWith('select ') ? FROM.exec(queryEndingAt(statement)) : null;
  const [, schema, table] = taken ?? read ?? [];
  if (!table) return undefined;
  const dueColumns = [...statement.matchAll(DUE)].map(([, column = '']) => column);
  return { table, schema, manner: skips ? 'skips' : taken ? 'takes' : 'reads', dueColumns };
}

/** The query that a place in a statement belongs to, up to there and without its parentheses. */
function queryEndingAt(statement: string, end?: number): string {
  let text = statement.slice(0, end);
  for (let shorter; (shorter = text.replace(INNERMOST, '')) !== text;) text = shorter;
  return text.slice(text.lastIndexOf('(') + 1);
}

/** Whether it calls a function that the library which owns this schema has for adding jobs. */
export function addsByFunction(operation: string, schema: string | undefined): boolean {
  const [, own] =
    /^select .*?"?(\w+)"?\."?(?:add|enqueue|send|defer|insert)\w*"? ?\(/i.exec(operation) ?? [];
  return schema !== undefined && schema !== 'public' && own?.toLowerCase() === schema;
}

/** The schema that pg-boss or Graphile Worker has made for itself, known by the table in it. */
export function librarySchemaOf({ table, schema, dueColumns }: TableClaim): string | undefined {
  const isBoss =
    /^(job|job_common|j[\da-f]{32,})$/.test(table) && dueColumns.includes('start_after');
  return schema !== 'public' && (isBoss || table === '_private_jobs') ? schema : undefined;
}
