// What the operation of an SQL call says, in any dialect. Its literals are already `?`.
import type { StatementCall, StatementTraits } from './traits';

const LONGEST_LABEL = 80;

const NAME = /(?:"[^"]+"|`[^`]+`|[\w$\x80-\uffff]+)/.source;
const TABLE = `(?:${NAME}\\.)*(${NAME})`;
const MODIFIERS = '(?: (?:low_priority|high_priority|delayed|quick|ignore))*';
const WRITE_VERBS = [
  `(?:insert|replace|merge)${MODIFIERS}(?: into)?`,
  `(?<!(?:for|key|do|then|on) )update${MODIFIERS}`,
  `delete${MODIFIERS}(?: ${NAME})? from`,
  'truncate(?: table)?',
  'into table',
  'copy(?= [^;]* from stdin)',
];
const WRITTEN_TABLE = new RegExp(
  `(?<![\\w"\`.])(?:${WRITE_VERBS.join('|')}) (?:only )?(?!values\\b)${TABLE}`,
  'gi',
);

const UPSERT = /^insert\b.*?\b(?:do update set|on duplicate key update) (.*)$/;
const UPDATE = /^update\b.*? set (.*)$/;
const END_OF_ASSIGNMENTS = / (?:where|returning|from) .*$/;
/** A parameter, a constant, the time, or a column of the row that was offered. */
const GIVEN_VALUE =
  /^(\?|null|true|false|default|now\(\)|current_timestamp(\(\??\))?|(excluded|new)\.\w+|values? ?\(\w+\))(::[\w ]+)?$/;

/**
 * Whole and alone. A procedure or a change of schema may commit by itself. The ellipsis is escaped,
 * because one wide character doubles the memory that the sidecar's source takes.
 */
export const PLAIN_STATEMENT = /^(select|insert|update|delete)\b[^;]*(?<!\u2026)$/i;

export const SQL_STATEMENTS: StatementTraits = {
  tablesWritten,
  fieldsUpdated,
  shorten,
  withoutColumns,
  isRepeatable,
};

function tablesWritten(operation: string): string[] {
  const names = [...operation.matchAll(WRITTEN_TABLE)].map(([, name = '']) => unquoted(name));
  return [...new Set(names)];
}

function fieldsUpdated({ operation }: StatementCall): string[] {
  return statementsOf(operation)
    .flatMap((statement) => assignmentsOf(statement) ?? [])
    .flatMap((assignment) => /^(?:\w+\.)*(\w+) ?=/.exec(assignment)?.[1] ?? []);
}

/** An ORM names every column, with its table. The verb, the table and the condition say enough. */
function shorten(operation: string): string {
  if (operation.length <= LONGEST_LABEL) return operation;
  const label = unquoted(operation)
    .replace(/^(select) .*? (from) /i, '$1 … $2 ')
    .replace(/^((?:insert|replace)\b[^(]*?) ?\(.*$/i, '$1 …')
    .replace(/ returning .*$/i, '')
    .replace(/\b(?:\w+\.)+(?=\w)/g, '');
  return label.length <= LONGEST_LABEL ? label : `${label.slice(0, LONGEST_LABEL - 1).trimEnd()}…`;
}

function withoutColumns(operation: string): string {
  return unquoted(operation)
    .toLowerCase()
    .replace(/ returning .*$/, '')
    .replace(/^((?:insert|replace)\b[^(]*?)(?: values)? ?\(.*$/, '$1')
    .replace(/^(update\b.*? set) .*?( where .*)?$/, '$1$2')
    .replace(/\bselect .*? from /g, 'select from ')
    .replace(/^(select (?!from )[^,]*),.*\u2026$/, '$1');
}

function isRepeatable({ operation }: StatementCall): boolean {
  if (operation.endsWith('…')) return false;
  return statementsOf(operation).every(statementIsRepeatable);
}

function statementIsRepeatable(statement: string): boolean {
  // Such a statement may choose other rows the second time, as one that takes the next job does.
  if (/\b(select|limit)\b/.test(statement)) return false;
  const assignments = assignmentsOf(statement);
  if (assignments === undefined)
    return /^(delete|insert ignore|insert .* do nothing)\b/.test(statement);
  return assignments.every(assignsGivenValue);
}

function statementsOf(operation: string): string[] {
  return unquoted(operation).toLowerCase().split(/ ?; ?/);
}

/** Undefined unless it is an update or an upsert. */
function assignmentsOf(statement: string): string[] | undefined {
  const assignments = (UPSERT.exec(statement) ?? UPDATE.exec(statement))?.[1];
  return assignments?.replace(END_OF_ASSIGNMENTS, '').split(', ');
}

/** Any other value may build on the last, as `count = count + ?` does. */
function assignsGivenValue(assignment: string): boolean {
  const [column, value = '', ...more] = assignment.split(/ ?= ?/);
  return more.length === 0 && (value === column || GIVEN_VALUE.test(value));
}

function unquoted(text: string): string {
  return text.replace(/["`]/g, '');
}
