// What a statement means for a table of jobs. The healthy runs have taught which tables those are.
import type { JobTable } from '../../../wire/late-work';
import { addsByFunction, claimIn, librarySchemaOf } from '../../../wire/protocols/claims';
import { queueingOperation } from '../../../wire/protocols/jobs';
import { SQL_STATEMENTS } from '../../../wire/protocols/sql';
import type { CallHead, Tap } from '../../recording/tap';
import { type DeliveredJob, keysLike, titleOf } from '../jobs/job';
import type { ShownValue } from './values';

/** The columns and arguments that may say what kind of job it is, the likeliest first. */
const KIND_COLUMNS = [
  /(^|_)(identifier|task_?name|job_?class|class_?name|worker|kind)$/i,
  /(^|_)(queue_?name|queue|topic)$/i,
  /(^|_)type$/i,
];
/** As a queue's name is, and no time or id. */
const NAME = /^[a-z_]\D*(\d{1,2}\D*)?$/i;
const PLAIN_NAME = /^[\w.:/-]+$/;
/** They may hold a lock that is new in each poll. */
const ASSIGNMENTS = /\bset\b[^]*?(?=\b(where|from)\b)/gi;
const PARAMETER = /\$(\d+)|\?/g;
const VALUE = /'[^']*'|\$\d+/.source;
const NAMED_VALUE = new RegExp(`(\\w+) *=> *(${VALUE})|(${VALUE})(?:::\\w+)? +as +"?(\\w+)`, 'gi');
const FIRST_ROW = /\binto\b[^(]*\(([^()]*)\)\s*values\s*\(((?:'[^']*'|\([^()]*\)|[^()'])*)\)/i;
const ITEM = /(?:'[^']*'|\([^()]*\)|[^,])+/g;

export interface SentStatement {
  sql: string;
  parameters: ShownValue[];
}

/** The rows of a table share one tie. Their values and their order tell them apart. */
const tieOfTable = ({ table }: JobTable): string => `table ${table}`;

/** The table that this operation asks for jobs, as its worker does. */
export function tableClaimedBy(operation: string, tables: JobTable[]): JobTable | undefined {
  const claim = tables.length > 0 ? claimIn(operation) : undefined;
  return tables.find(({ table, manner }) => table === claim?.table && manner === claim.manner);
}

/** The head of the call, if its statement has to do with one of the tables. */
export function withJobTables(
  head: CallHead,
  statement: SentStatement,
  tap: Tap,
): CallHead | undefined {
  const { operation } = head;
  const tables = tap.settings?.lateWork?.jobTables ?? [];
  if (tables.length === 0) return undefined;
  const written = SQL_STATEMENTS.tablesWritten(operation).map((name) => name.toLowerCase());
  const claimed = tableClaimedBy(operation, tables);
  const called = tables.find(({ schema }) => addsByFunction(operation, schema));
  const known = claimed ?? called ?? tables.find(({ table }) => written.includes(table));
  const schema = tables
    .flatMap(
      (table) => (table.role === 'own' && !table.sharesSchema && librarySchemaOf(table)) || [],
    )
    .find((name) => namesSchema(statement.sql, name));
  if (schema) tap.noteQueueRecords(keysLike(`${schema}.`));
  if (!known) return schema ? { ...head, chore: true } : undefined;

  const isOwn = known.role === 'own';
  const own = isOwn ? [known.table, ...(claimed ? written : [])] : [];
  for (const table of own) tap.noteQueueRecords(`${keysLike(table)}$`);
  if (claimed) return { ...head, chore: isOwn };
  // A library may put a failed job back by removing its row and adding another.
  const isAdded = /^(with \w+ as \()?insert\b/i.test(operation);
  // In a table of orders, the worker's update is the work itself.
  if (!called && !isAdded) return { ...head, chore: isOwn };

  const queue = titleFor(known, valuesIn(statement));
  const how = called
    ? `SELECT ${/[\w."]+ ?(?=\()/.exec(operation)?.[0]}()`
    : `INSERT INTO ${known.table}`;
  // With ON CONFLICT, a SELECT or a function, it may add no row at all.
  const handover = /\b(on conflict|select|ignore|on duplicate)\b/i.test(operation)
    ? 'perhaps-polled'
    : 'polled';
  const hastening =
    isOwn && known.dueColumns.length > 0 ? [known.table, ...known.dueColumns] : undefined;
  return {
    ...head,
    operation: `${queueingOperation(queue)} (${how})`,
    enqueues: true,
    ties: [tieOfTable(known)],
    queueing: { queue, handover, hastening },
  };
}

/** Before a table's name, or as the text by which a library looks itself up in the catalogue. */
function namesSchema(sql: string, schema: string): boolean {
  const words: string[] = sql.replaceAll('"', '').match(/'[\w$]+'|[\w$]+\.?/g) ?? [];
  return words.includes(`${schema}.`) || (/\bpg_/.test(sql) && words.includes(`'${schema}'`));
}

/** Call this with the number of rows that the server says that a call has added or returned. */
export function noteRowsAdded({ queueing }: CallHead, count: number): void {
  if (queueing?.handover === 'perhaps-polled' && count > 0) queueing.handover = 'polled';
}

/** The job in a row of the reply to a worker's poll. */
export function jobInRow(table: JobTable, row: object, poll: SentStatement): DeliveredJob {
  const queue = titleFor(table, Object.entries(row));
  return { queue, data: row, tie: tieOfTable(table), source: sourceOf(poll) };
}

/** One statement may poll several queues in one table. Only its values say which. */
export function sourceOf({ sql, parameters }: SentStatement): string {
  const words = numbered(sql)
    .replace(ASSIGNMENTS, ' ')
    .replace(PARAMETER, (_, number: string) => ` ${parameters[Number(number) - 1]} `)
    .split(/[^\w.:-]+/);
  return [...new Set(words.filter((word) => NAME.test(word)))].sort().join(' ');
}

/** A table that is private to a library is better known by its schema. */
function titleFor(known: JobTable, values: [string, unknown][]): string {
  const { table, schema, role } = known;
  // In an app's own table, a name may be a customer's.
  const patterns = librarySchemaOf(known) ? [...KIND_COLUMNS, /^name$/] : KIND_COLUMNS;
  const names = values.filter(
    ([, it]) => typeof it === 'string' && NAME.test(it) && PLAIN_NAME.test(it),
  );
  const [[, kind] = []] = patterns.flatMap((pattern) =>
    names.filter(([column]) => pattern.test(column)),
  );
  const fallback = schema && table.startsWith('_') ? schema : table;
  return titleOf({ queue: kind && role !== 'business' ? String(kind) : fallback });
}

/** What a statement gives to each column of its first row, or to each named argument. */
function valuesIn({ sql, parameters }: SentStatement): [string, unknown][] {
  const text = numbered(sql);
  const [, columns = '', row = ''] = FIRST_ROW.exec(text) ?? [];
  const items = row.match(ITEM) ?? [];
  const pairs = [
    ...columns.split(',').map((column, at) => [column.replace(/["`\s]/g, ''), items[at]]),
    ...[...text.matchAll(NAMED_VALUE)].map(([, name, value, aliased, alias]) => [
      name ?? alias,
      value ?? aliased,
    ]),
  ];
  return pairs.map(([name = '', value = '']) => {
    const [, literal, number] = /^\s*(?:'([^']*)'|\$(\d+))/.exec(value) ?? [];
    return [name, literal ?? parameters[Number(number) - 1]];
  });
}

/** With `$1` and so on in place of each `?`, in a dialect that has those. */
function numbered(sql: string): string {
  let count = 0;
  return /\$\d/.test(sql)
    ? sql
    : sql.replace(/'[^']*'|\?/g, (it) => (it === '?' ? `$${++count}` : it));
}
