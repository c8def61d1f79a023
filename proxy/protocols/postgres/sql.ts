import { clip } from '../ordered/evidence';
import { isData, type Token } from './tokens';

const LONGEST_OPERATION = 1000;

/** Pings, and what drivers and pools send to set a session up or to clean it. */
const HOUSEKEEPING = [
  /^$/,
  /^(set|reset|show|discard|deallocate|unlisten|close all)\b/,
  /^select \?( ?\+ ?\?)?(::\w+)?( as \S+)?$/,
  /^select (cast\(\? as [\w ()]+\) as \w+)$/,
  /^select (pg_catalog\.)?(version|current_schema|current_database|current_setting|set_config|pg_backend_pid|pg_advisory_unlock_all)\b(?!.* from )/,
  /^(select|with)\b.* from (pg_catalog\.)?pg_(type|range|enum)\b/,
];

const READS = /^\(*(select|with|values|table|explain|fetch|declare|copy .* to stdout)\b/;
const OPENS = /^(begin|start transaction)\b/;
const CLOSES = /^(commit|end|abort|rollback|prepare transaction)\b(?!.*\b(to|prepared)\b)/;
const MODIFIES = /\b(insert|(?<!for (no key )?)update|delete|merge|into)\b/;

/** What can stand before a parenthesis in a read. Any other function may write. */
const HARMLESS = new Set(
  `select from where join on using and or not in exists any all some as by over filter group values
  lateral union intersect except case when then else between like ilike having distinct limit offset
  materialized explain copy cast row array numeric decimal varchar char timestamp count sum min max
  avg coalesce nullif greatest least lower upper length trim substring concat round abs now extract
  date_trunc to_char unnest generate_series row_number rank array_agg string_agg bool_and bool_or
  json_agg jsonb_agg json_build_object jsonb_build_object row_to_json to_json to_jsonb`.split(
    /\s+/,
  ),
);

export interface Meaning {
  operation: string;
  /** False for housekeeping. */
  isCall: boolean;
  write: boolean;
  /** Set when the SQL does nothing but open or close a transaction. */
  transaction?: 'opens' | 'closes';
}

export function meaningOf(tokens: Token[]): Meaning {
  const text = normalise(tokens);
  const statements = text.toLowerCase().split(/ ?; ?/);
  const work = statements.filter((sql) => !HOUSEKEEPING.some((pattern) => pattern.test(sql)));
  const only = work.length === 1 ? (work[0] ?? '') : '';
  return {
    operation: clip(text, LONGEST_OPERATION),
    isCall: work.length > 0,
    write: work.some(mayWrite),
    transaction: OPENS.test(only) ? 'opens' : CLOSES.test(only) ? 'closes' : undefined,
  };
}

function mayWrite(statement: string): boolean {
  if (OPENS.test(statement) || /^(rollback|abort|savepoint|release|listen)\b/.test(statement)) {
    return false;
  }
  if (!READS.test(statement) || MODIFIES.test(statement)) return true;
  return [...statement.matchAll(/\b(\w+)"? ?\(/g)].some(([, name = '']) => !HARMLESS.has(name));
}

/** The same text for the same SQL, whatever its data, its layout and the length of its lists. */
function normalise(tokens: Token[]): string {
  const words = tokens.map((token, index) => {
    const before = tokens[index - 1]?.text ?? '(';
    const space = token.spaced && before !== '(' && !',);'.includes(token.text) ? ' ' : '';
    const value = isData(token) || isBoolean(token, before);
    return `${before === ',' ? ' ' : space}${value ? '?' : token.text}`;
  });
  return words
    .join('')
    .replace(/([(,=<>[+*/-] ?)-\?/g, '$1?')
    .replace(/\b(in ?\(|array ?\[)\?(::\w+)?(, \?(::\w+)?)*(?=[)\]])/gi, '$1?')
    .replace(/(\((?:[^()]|\([^()]*\))*\))(, \1)+/g, '$1')
    .replace(/(?<!;);+$/, '');
}

/** Some drivers write a boolean parameter into the SQL. */
function isBoolean({ text }: Token, before: string): boolean {
  return /^(true|false)$/i.test(text) && /^[(,=]$/.test(before);
}
