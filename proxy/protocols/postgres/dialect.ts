import type { SqlDialect } from '../sql/meaning';
import { firstOf, type Lexeme } from '../sql/tokens';
import { READ_WORDS } from './functions';

/** Pings, and what drivers and pools send to set a session up or to clean it. */
const HOUSEKEEPING = [
  /^$/,
  /^(set|reset|show|discard|deallocate|unlisten|close all)\b/,
  /^select \?( ?\+ ?\?)?(::\w+)?( as \S+)?$/,
  /^select (cast\(\? as [\w ()]+\) as \w+)$/,
  /^select (pg_catalog\.)?(version|current_schema|current_database|current_setting|set_config|pg_backend_pid|pg_advisory_unlock_all)\b(?!.* from )/,
  /^(select|with)\b.* from (pg_catalog\.)?pg_(type|range|enum)\b/,
];

/** Each quoted form may be left open, since long SQL is cut short. */
const LEXEME = firstOf(
  /(?<space>\s+|--[^\n]*)/,
  /(?<comment>\/\*)/,
  /(?<parameter>\$\d+)/,
  /(?<dollar>\$(?:[a-z_\x80-\uffff][\w\x80-\uffff]*)?\$)/,
  /(?<string>e'(?:[^'\\]+|\\[^]?|'')*'?|(?:[bxn]|u&)?'(?:[^']+|'')*'?)/,
  /(?<number>(?:\d[\w.]*|\.\d\w*)(?:(?<=e)[+-]\d+)?)/,
  /(?<word>[a-z_\x80-\uffff][\w$\x80-\uffff]*|"(?:[^"]+|"")*"?)/,
  /::|[<>!]=|<>|[^]/,
);

export const POSTGRES: SqlDialect = {
  lexemeAt,
  inlineValues: /^(true|false)$/i,
  isHousekeeping: (statement) => HOUSEKEEPING.some((pattern) => pattern.test(statement)),
  readWords: READ_WORDS,
};

/** Follows "Lexical Structure" in PostgreSQL's manual, as far as telling data from code needs. */
function lexemeAt(sql: string, at: number): Lexeme {
  LEXEME.lastIndex = at;
  const { space, comment, parameter, dollar, string, number, word } =
    LEXEME.exec(sql)?.groups ?? {};
  const end = LEXEME.lastIndex;
  if (space) return { kind: 'space', end };
  if (comment) return { kind: 'space', end: endOfComment(sql, end) };
  if (parameter) return { kind: 'parameter', end };
  if (dollar) {
    const closing = sql.indexOf(dollar, end);
    return { kind: 'literal', end: closing < 0 ? sql.length : closing + dollar.length };
  }
  if (string ?? number) return { kind: 'literal', end };
  return { kind: word ? 'word' : 'symbol', end };
}

/** Block comments nest. */
function endOfComment(sql: string, from: number): number {
  let depth = 1;
  for (const mark of sql.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return from + mark.index + 2;
  }
  return sql.length;
}
