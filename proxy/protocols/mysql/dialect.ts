import { functionsIn, harmlessWith, type SqlDialect } from '../sql/meaning';
import { firstOf, type Lexer } from '../sql/tokens';

/** What drivers ask a new connection about its server. */
const SESSION_FUNCTIONS = `version database schema user current_user connection_id convert_tz
  timediff utc_timestamp now cast convert char concat as`;

const HARMLESS = harmlessWith(
  `${SESSION_FUNCTIONS} if ifnull isnull last_insert_id found_rows row_count group_concat concat_ws
  match against index key partition binary interval div mod date time year month day hour curdate
  current_timestamp date_format date_add date_sub datediff timestampdiff unix_timestamp
  from_unixtime floor ceil left right substr replace char_length find_in_set field hex unhex md5 sha2
  uuid_to_bin bin_to_uuid row_number rank json_extract json_unquote json_contains json_length
  json_object json_array json_arrayagg json_objectagg json_value`,
);
const ABOUT_THE_SESSION = new Set(SESSION_FUNCTIONS.split(/\s+/));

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
  return functionsIn(list).every((name) => ABOUT_THE_SESSION.has(name));
}

export const MYSQL: SqlDialect = {
  lexemeAt: lexer(/'(?:[^'\\]+|\\[^]?|'')*'?|"(?:[^"\\]+|\\[^]?|"")*"?/),
  inlineValues: /^(true|false|null)$/i,
  isHousekeeping: (statement) => HOUSEKEEPING.test(statement) || asksAboutTheSession(statement),
  harmless: HARMLESS,
  // ORMs number their savepoints by connection or by thread.
  generalise: (operation) =>
    operation.replace(/((?:^|; |release |to )savepoint) [^\s;]+/gi, '$1 ?'),
};

/** For a session in the NO_BACKSLASH_ESCAPES mode. */
export const MYSQL_WITHOUT_ESCAPES: SqlDialect = {
  ...MYSQL,
  lexemeAt: lexer(/'(?:[^']+|'')*'?|"(?:[^"]+|"")*"?/),
};
