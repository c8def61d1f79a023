import { isSecretName, REDACTED } from '../../../wire/redaction';
import { isData, type Token } from './tokens';

/** Functions and clauses whose arguments are passwords or keys. */
const CIPHERS = /^(crypt|hmac|pgp_\w+|([ad]es_)?(en|de)crypt(_iv)?|identified)$/i;
const NEXT_CLAUSE = /^(,|;|and|or|from|where|returning|order|limit|values)$/i;

/** The literals and parameters that the SQL itself shows to be secrets. */
export function secretsIn(tokens: Token[]): Set<Token> {
  const secrets = new Set<Token>();
  const add = (expression: Token[]): void =>
    expression.filter(isData).forEach((token) => secrets.add(token));

  for (let index = 0; index < tokens.length; index++) {
    if (namesSecret(tokens[index])) {
      const expression = expressionAt(tokens, index + 1);
      add(expression);
      index += expression.length;
    }
  }
  let columns: boolean[] = [];
  for (let index = 0; index < tokens.length; index++) {
    if (tokens[index]?.text !== '(') continue;
    const before = tokens[index - 1]?.text.toLowerCase();
    const isRow = before === 'values' || (before === ',' && tokens[index - 2]?.text === ')');
    if (!isRow && !followsInto(tokens, index)) continue;
    const items = listAt(tokens, index + 1);
    if (isRow) items.filter((_, column) => columns[column]).forEach(add);
    else columns = items.map(([name]) => namesSecret(name));
    index += items.flat().length + items.length;
  }
  return secrets;
}

export function redactSql(sql: string, secrets: Set<Token>): string {
  const literals = [...secrets].filter(({ kind }) => kind === 'literal');
  let redacted = '';
  let copied = 0;
  for (const { at, text } of literals.sort((a, b) => a.at - b.at)) {
    redacted += `${sql.slice(copied, at)}'${REDACTED}'`;
    copied = at + text.length;
  }
  return redacted + sql.slice(copied);
}

function namesSecret(token: Token | undefined): boolean {
  if (token?.kind !== 'word') return false;
  return CIPHERS.test(token.text) || isSecretName(token.text.replace(/["`]/g, ''));
}

/** Whether the parenthesis at `index` opens the columns of `INTO schema.table AS alias`. */
function followsInto(tokens: Token[], index: number): boolean {
  const before = tokens.slice(Math.max(0, index - 6), index).map(({ text }) => text);
  return /\b(into|insert|replace) \S+( \. \S+)?( as \S+)?$/i.test(before.join(' '));
}

/** The tokens from `start` to the end of their clause, list item or parentheses. */
function expressionAt(tokens: Token[], start: number): Token[] {
  let end = start;
  for (let depth = 0; end < tokens.length; end++) {
    const text = tokens[end]?.text ?? '';
    if (text === '(' || text === '[') depth++;
    else if (text === ')' || text === ']') depth--;
    if (depth < 0 || (depth === 0 && NEXT_CLAUSE.test(text))) break;
  }
  return tokens.slice(start, end);
}

function listAt(tokens: Token[], start: number): Token[][] {
  const items: Token[][] = [];
  for (let index = start; ; index++) {
    const item = expressionAt(tokens, index);
    items.push(item);
    index += item.length;
    if (tokens[index]?.text !== ',') return items;
  }
}
