import { openersIn, type SqlDialect } from '../sql/meaning';
import { firstOf, type Lexer } from '../sql/tokens';
import { READ_WORDS, SESSION_FUNCTIONS } from './functions';

/** `SET STATEMENT … FOR` runs a statement of any kind, in MariaDB. */
const HOUSEKEEPING = /^($|(set(?! statement )|show|use|describe|desc|deallocate|kill)\b)/;

/**
 * Follows "Language Structure" in MySQL's manual, as far as telling data from code needs. The server
 * runs what is inside a comment that starts with `!`. Double quotes are taken for a string's, as
 * they are by default. Each quoted form may be left open, since long SQL is cut short.
 */
function lexer(strings: RegExp): Lexer {
  const lexeme = firstOf(
    /(?<space>\s+|(?:#|--(?=\s|$))[^\n]*|\/\*M?!\d*|\*\/(?!\*)|\/\*[^]*?(?:\*\/|$))/,
    /(?<parameter>\?)/,
    new RegExp(`(?<string>(?:_[a-z\\d]+ ?)?[bxn]?(?:${strings.source}))`),
    /(?<number>(?:0x[\da-f]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?![\w$]))/,
    /(?<word>@{0,2}[\w$\x80-\uffff]+|`(?:[^`]+|``)*`?)/,
    /[<>!:]=|<>|[^]/,
  );
  return (sql, at) => {
    lexeme.lastIndex = at;
    const { space, parameter, string, number, word } = lexeme.exec(sql)?.groups ?? {};
    const end = lexeme.lastIndex;
    if (space) return { kind: 'space', end };
    if (parameter) return { kind: 'parameter', end };
    if (string ?? number) return { kind: 'literal', end };
    return { kind: word ? 'word' : 'symbol', end };
  };
}

/** `SELECT 1`, `DO 1` and `SELECT @@sql_mode, VERSION()`: nothing that reads a table. */
function asksAboutTheSession(statement: string): boolean {
  const list = /^(?:select|do)\b(.*)/.exec(statement)?.[1];
  if (list === undefined || /\b(from(?! dual\b)|into|next value)\b/.test(list)) return false;
  return openersIn(list).every((word) => SESSION_FUNCTIONS.has(word));
}

export const MYSQL: SqlDialect = {
  lexemeAt: lexer(/'(?:[^'\\]+|\\[^]?|'')*'?|"(?:[^"\\]+|\\[^]?|"")*"?/),
  inlineValues: /^(true|false|null)$/i,
  isHousekeeping: (statement) => HOUSEKEEPING.test(statement) || asksAboutTheSession(statement),
  readWords: READ_WORDS,
  // ORMs number their savepoints by connection or by thread.
  generalise: (operation) =>
    operation.replace(/((?:^|; |release |to )savepoint) [^\s;]+/gi, '$1 ?'),
};

/** For a session in the NO_BACKSLASH_ESCAPES mode. */
export const MYSQL_WITHOUT_ESCAPES: SqlDialect = {
  ...MYSQL,
  lexemeAt: lexer(/'(?:[^']+|'')*'?|"(?:[^"]+|"")*"?/),
};
