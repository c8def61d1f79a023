export interface Token {
  kind: 'word' | 'literal' | 'parameter' | 'symbol';
  text: string;
  /** Where it starts in the SQL. */
  at: number;
  /** White space or a comment comes before it. */
  spaced: boolean;
}

/** Each quoted form may be left open, since long SQL is cut short. */
const LEXEME = new RegExp(
  [
    /(?<space>\s+|--[^\n]*)/,
    /(?<comment>\/\*)/,
    /(?<parameter>\$\d+)/,
    /(?<dollar>\$(?:[a-z_\x80-\uffff][\w\x80-\uffff]*)?\$)/,
    /(?<string>e'(?:[^'\\]+|\\[^]?|'')*'?|(?:[bxn]|u&)?'(?:[^']+|'')*'?)/,
    /(?<number>(?:\d[\w.]*|\.\d\w*)(?:(?<=e)[+-]\d+)?)/,
    /(?<word>[a-z_\x80-\uffff][\w$\x80-\uffff]*|"(?:[^"]+|"")*"?)/,
    /::|[<>!]=|<>|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'iy',
);

/** Follows "Lexical Structure" in PostgreSQL's manual, as far as telling data from code needs. */
export function tokenise(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0, spaced = false; at < sql.length;) {
    LEXEME.lastIndex = at;
    const { space, comment, parameter, dollar, string, number, word } =
      LEXEME.exec(sql)?.groups ?? {};
    let end = LEXEME.lastIndex;
    if (comment) end = endOfComment(sql, end);
    if (dollar) {
      const closing = sql.indexOf(dollar, end);
      end = closing < 0 ? sql.length : closing + dollar.length;
    }
    if (!space && !comment) {
      const data = parameter ? 'parameter' : (dollar ?? string ?? number) ? 'literal' : null;
      tokens.push({
        kind: data ?? (word ? 'word' : 'symbol'),
        text: sql.slice(at, end),
        at,
        spaced,
      });
    }
    spaced = Boolean(space ?? comment);
    at = end;
  }
  return tokens;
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

export function isData(token: Token | undefined): boolean {
  return token?.kind === 'literal' || token?.kind === 'parameter';
}
