import { clip } from '../ordered/evidence';
import { isData, type Lexer, type Token } from './tokens';

const LONGEST_OPERATION = 1000;

const READS = /^\(*(select|with|values|table|explain|fetch|declare|copy .* to stdout)\b/;
const OPENS = /^(begin(?! not atomic)|start transaction)\b/;
const CLOSES = /^(commit|end|abort|rollback|prepare transaction)\b(?!.*\b(to|prepared)\b)/;
const INERT = /^(rollback|abort|savepoint|release|listen)\b/;
const MODIFIES = /\b(insert|(?<!for (no key )?)update|delete|merge|into)\b/;

/** A name whose parenthesis lists columns or gives a size: `AS t(a)`, `::bit(8)`, `WITH t(a) AS (…)`. */
const NOT_A_FUNCTION =
  /(?<=\bas |::)["`]?\w+["`]?(?= ?\()|\b\w+["`]?(?= ?\([^()]*\) as (not )?(materialized )?\((select |with |values ?\())/g;

/** A function of the app's own may share its name with a built-in, as `contracts.sign(…)` does. */
const IN_OWN_SCHEMA = /(?<!pg_catalog"?)\.["`]?\w+["`]? ?\(/;

export interface SqlDialect {
  lexemeAt: Lexer;
  /** Words that some drivers write into the SQL in place of a parameter. */
  inlineValues: RegExp;
  /** Whether a statement, as an operation in lower case, is a ping or a driver's or pool's own. */
  isHousekeeping(statement: string): boolean;
  /** What can stand before a parenthesis in a read. Any other function may write. */
  readWords: Set<string>;
  /** Removes from an operation whatever else differs between two uses of the same SQL. */
  generalise?(operation: string): string;
}

export interface Meaning {
  /** A statement that is too long loses its list of columns before its table. */
  operation: string;
  /** False for housekeeping. */
  isCall: boolean;
  write: boolean;
  /** Set when the SQL does nothing but open or close a transaction. */
  transaction?: 'opens' | 'closes';
}

export function meaningOf(tokens: Token[], dialect: SqlDialect): Meaning {
  const text = normalise(tokens, dialect);
  const statements = text.toLowerCase().split(/ ?; ?/);
  const work = statements.filter((statement) => !dialect.isHousekeeping(statement));
  const only = work.length === 1 ? (work[0] ?? '') : '';
  const queries = work.filter((statement) => !OPENS.test(statement) && !INERT.test(statement));
  const modifies = queries.some((query) => !READS.test(query) || MODIFIES.test(query));
  return {
    operation: clip(withoutLongColumnList(text), LONGEST_OPERATION),
    isCall: work.length > 0,
    write: modifies || queries.some((query) => mayCallWriter(query, dialect)),
    transaction: OPENS.test(only) ? 'opens' : CLOSES.test(only) ? 'closes' : undefined,
  };
}

function withoutLongColumnList(text: string): string {
  if (text.length <= LONGEST_OPERATION) return text;
  return text.replace(/^(select) .*? (from) /i, '$1 … $2 ');
}

export function openersIn(statement: string): string[] {
  return [...statement.matchAll(/\b(\w+)["`]? ?\(/g)].map(([, name = '']) => name);
}

function mayCallWriter(query: string, { readWords }: SqlDialect): boolean {
  if (IN_OWN_SCHEMA.test(query)) return true;
  return openersIn(query.replace(NOT_A_FUNCTION, '?')).some((word) => !readWords.has(word));
}

/** The same text for the same SQL, whatever its data, its layout and the length of its lists. */
function normalise(tokens: Token[], dialect: SqlDialect): string {
  const words = tokens.map((token, index) => {
    const before = tokens[index - 1]?.text ?? '(';
    const space = token.spaced && before !== '(' && !',);'.includes(token.text) ? ' ' : '';
    const inline = dialect.inlineValues.test(token.text) && /^[(,=]$/.test(before);
    return `${before === ',' ? ' ' : space}${isData(token) || inline ? '?' : token.text}`;
  });
  const operation = words
    .join('')
    .replace(/([(,=<>[+*/-] ?)-\?/g, '$1?')
    .replace(/\b(in ?\(|array ?\[)\?(::\w+)?(, \?(::\w+)?)*(?=[)\]])/gi, '$1?')
    .replace(/(\((?:[^()]|\([^()]*\))*\))(, \1)+/g, '$1')
    .replace(/(?<!;);+$/, '');
  return dialect.generalise?.(operation) ?? operation;
}
