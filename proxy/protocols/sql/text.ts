import { REDACTED } from '../../../wire/redaction';
import type { Capture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';
import { type Meaning, meaningOf, type SqlDialect } from './meaning';
import { redactSql, secretsIn } from './secrets';
import { tokenise } from './tokens';
import type { ShownValue } from './values';

/** Evidence keeps this many of a statement's parameters. */
export const MOST_PARAMETERS = 64;

interface Study {
  meaning: Meaning;
  redacted: string;
  /** What `redacted` lacks, without its quotes. */
  secretLiterals: string[];
  /** From 0. */
  secretParameters: Set<number>;
}

/** SQL that a client has sent. It is studied at most once, and only when an execution needs it. */
export class SqlText {
  private study?: Study;

  constructor(
    readonly sql: string,
    private readonly dialect: SqlDialect,
  ) {}

  get meaning(): Meaning {
    return this.studied().meaning;
  }

  /** An error can quote the statement's data. */
  get holdsSecrets(): boolean {
    const { redacted, secretParameters } = this.studied();
    return redacted !== this.sql || secretParameters.size > 0;
  }

  capture(parameters: ShownValue[], size: number): Capture {
    const { redacted, secretLiterals, secretParameters } = this.studied();
    const params = parameters
      .slice(0, MOST_PARAMETERS)
      .map((value, index) => (secretParameters.has(index) ? REDACTED : value));
    const bound = [...secretParameters].flatMap((index) => parameters[index] ?? []);
    return captureJson({ sql: clip(redacted), params }, size, [...secretLiterals, ...bound]);
  }

  private studied(): Study {
    if (this.study) return this.study;
    const tokens = tokenise(this.sql, this.dialect.lexemeAt);
    const secrets = secretsIn(tokens);
    const secretParameters = new Set<number>();
    for (const [place, token] of tokens.filter(({ kind }) => kind === 'parameter').entries()) {
      // `?` takes its number from its place, and `$3` states it.
      const index = token.text === '?' ? place : Number(token.text.slice(1)) - 1;
      if (secrets.has(token)) secretParameters.add(index);
    }
    return (this.study = {
      meaning: meaningOf(tokens, this.dialect),
      redacted: redactSql(this.sql, secrets),
      secretLiterals: [...secrets]
        .filter(({ kind }) => kind === 'literal')
        .map(({ text }) => text.replace(/^\w?(['"])(.*)\1$/s, '$2')),
      secretParameters,
    });
  }
}
