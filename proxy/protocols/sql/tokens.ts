export interface Token {
  kind: 'word' | 'literal' | 'parameter' | 'symbol';
  text: string;
  /** Where it starts in the SQL. */
  at: number;
  /** White space or a comment comes before it. */
  spaced: boolean;
}

/** What starts at one place in the SQL. A `space` is white space or a comment. */
export interface Lexeme {
  kind: Token['kind'] | 'space';
  end: number;
}

export type Lexer = (sql: string, at: number) => Lexeme;

export function tokenise(sql: string, lexemeAt: Lexer): Token[] {
  const tokens: Token[] = [];
  for (let at = 0, spaced = false; at < sql.length;) {
    const { kind, end } = lexemeAt(sql, at);
    if (kind !== 'space') tokens.push({ kind, text: sql.slice(at, end), at, spaced });
    spaced = kind === 'space';
    at = end;
  }
  return tokens;
}

/** One sticky pattern that tries each of these in turn. */
export function firstOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'iy');
}

export function isData(token: Token | undefined): boolean {
  return token?.kind === 'literal' || token?.kind === 'parameter';
}
