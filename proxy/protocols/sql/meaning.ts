import { clip } from '../ordered/evidence';
import { isData, type Lexer, type Token } from './tokens';

const LONGEST_OPERATION = 1000;

const READS = /^\(*(select|with|values|table|explain|fetch|declare|copy .* to stdout)\b/;
const OPENS = /^(begin(?! not atomic)|start transaction)\b/;
const CLOSES = /^(commit|end|abort|rollback|prepare transaction)\b(?!.*\b(to|prepared)\b)/;
const MODIFIES = /\b(insert|(?<!for (no key )?)update|delete|merge|into)\b/;

/** What can stand before a parenthesis in a read, in any dialect. */
const HARMLESS = `select from where join on using and or not in exists any all some as by over filter group values
  lateral union intersect except case when then else between like ilike having distinct limit offset
  materialized explain copy cast row array numeric decimal varchar char timestamp count sum min max
  avg coalesce nullif greatest least lower upper length trim substring concat round abs now extract`;

export interface SqlDialect {
  lexemeAt: Lexer;
  /** Words that some drivers write into the SQL in place of a parameter. */
  inlineValues: RegExp;
  /** Whether a statement, as an operation in lower case, is a ping or a driver's or pool's own. */
  isHousekeeping(statement: string): boolean;
  /** What can stand before a parenthesis in a read. Any other function may write. */
  harmless: Set<string>;
  /** Removes from an operation whatever else differs between two uses of the same SQL. */
  generalise?(operation: string): string;
}

export interface Meaning {
  operation: string;
  /** The same, but a statement that is too long loses its list of columns before its table. */
  briefOperation: string;
  /** False for housekeeping. */
  isCall: boolean;
  write: boolean;
  /** Set when the SQL does nothing but open or close a transaction. */
  transaction?: 'opens' | 'closes';
}

export function harmlessWith(names: string): Set<string> {
  return new Set(`${HARMLESS} ${names}`.split(/\s+/));
}

export function meaningOf(tokens: Token[], dialect: SqlDialect): Meaning {
  const text = normalise(tokens, dialect);
  const statements = text.toLowerCase().split(/ ?; ?/);
  const work = statements.filter((statement) => !dialect.isHousekeeping(statement));
  const only = work.length === 1 ? (work[0] ?? '') : '';
  return {
    operation: clip(text, LONGEST_OPERATION),
    briefOperation: clip(withoutLongColumnList(text), LONGEST_OPERATION),
    isCall: work.length > 0,
    write: work.some((statement) => mayWrite(statement, dialect)),
    transaction: OPENS.test(only) ? 'opens' : CLOSES.test(only) ? 'closes' : undefined,
  };
}

function withoutLongColumnList(text: string): string {
  if (text.length <= LONGEST_OPERATION) return text;
  return text.replace(/^(select) .*? (from) /i, '$1 … $2 ');
}

/** The words that stand before a parenthesis. */
export function functionsIn(statement: string): string[] {
  return [...statement.matchAll(/\b(\w+)["`]? ?\(/g)].map(([, name = '']) => name);
}

function mayWrite(statement: string, { harmless }: SqlDialect): boolean {
  if (OPENS.test(statement) || /^(rollback|abort|savepoint|release|listen)\b/.test(statement)) {
    return false;
  }
  if (!READS.test(statement) || MODIFIES.test(statement)) return true;
  return functionsIn(statement).some((name) => !harmless.has(name));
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
