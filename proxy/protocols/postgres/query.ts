import { isUtf8 } from 'node:buffer';
import type { ReplyClass } from '../../../wire/call';
import { isSecretName, REDACTED } from '../../../wire/redaction';
import type { Capture, ReplyCapture } from '../../recording/tap';
import { captureJson, clip, TEXT_BUDGET } from '../ordered/evidence';
import type { InjectedError } from '../ordered/exchange';
import { FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage } from './messages';
import { redactSql, secretsIn } from './secrets';
import { type Meaning, meaningOf } from './sql';
import { tokenise } from './tokens';

const MOST_PARAMETERS = 64;
const MOST_ROWS = 10;
const LONGEST_VALUE = 200;

/** SQLSTATE classes that blame the statement or its data, not the server. */
const CLIENT_ERRORS = /^(0A|2|3[4DF]|4[24]|P0)/;
/** SQLSTATEs that a server gives only as it ends the session. */
const FATAL_ERRORS = /^(08|57P|53300|25P03)/;

export type SqlValue = Buffer | null;

/** SQL that a client has sent. It is studied at most once, and only when an execution needs it. */
export class Query {
  /** The server describes a prepared statement's rows only when asked, which may be just once. */
  columns: string[] = [];
  private study?: { meaning: Meaning; redacted: string; secretParameters: Set<string> };

  constructor(private readonly sql: string) {}

  get meaning(): Meaning {
    return this.studied().meaning;
  }

  capture(parameters: SqlValue[], size: number): Capture {
    const { redacted, secretParameters } = this.studied();
    const params = parameters
      .slice(0, MOST_PARAMETERS)
      .map((value, index) => (secretParameters.has(`$${index + 1}`) ? REDACTED : show(value)));
    return captureJson({ sql: clip(redacted), params }, size);
  }

  /** An error can quote the statement's data. */
  get holdsSecrets(): boolean {
    const { redacted, secretParameters } = this.studied();
    return redacted !== this.sql || secretParameters.size > 0;
  }

  private studied(): NonNullable<Query['study']> {
    if (this.study) return this.study;
    const tokens = tokenise(this.sql);
    const secrets = secretsIn(tokens);
    const parameters = [...secrets].filter(({ kind }) => kind === 'parameter');
    return (this.study = {
      meaning: meaningOf(tokens),
      redacted: redactSql(this.sql, secrets),
      secretParameters: new Set(parameters.map(({ text }) => text)),
    });
  }
}

/** Gathers the evidence of one reply: its command tag and first rows, or its error. */
export class Result {
  private command = '';
  private readonly rows: object[] = [];
  private kept = 0;
  private size = 0;
  private error?: PostgresMessage;

  constructor(private readonly query: Query) {}

  add(message: PostgresMessage): void {
    this.size += message.size;
    const { type, body } = message;
    if (type === FROM_SERVER.commandComplete) this.command = new FieldReader(body).string();
    else if (type === FROM_SERVER.error) this.error = message;
    else if (type === FROM_SERVER.dataRow && this.rows.length < MOST_ROWS) this.addRow(body);
  }

  capture(): ReplyCapture {
    if (!this.error) {
      const { command, rows, size } = this;
      return { ...captureJson({ command, rows }, size), result: 'OK', class: 'success' };
    }
    const fields = this.error.body.toString().split('\0');
    const field = (tag: string): string => fields.find((text) => text[0] === tag)?.slice(1) ?? '';
    return captureError(field('C'), this.query.holdsSecrets ? REDACTED : field('M'), this.size);
  }

  private addRow(body: Buffer): void {
    const fields = new FieldReader(body);
    const row: Record<string, string | null> = Object.create(null);
    for (const [index, value] of fields.list(() => fields.value()).entries()) {
      if (this.kept > TEXT_BUDGET) return;
      const column = this.query.columns[index] ?? String(index + 1);
      row[column] = isSecretName(column) ? REDACTED : show(value);
      this.kept += column.length + (row[column]?.length ?? 0);
      if (index === 0) this.rows.push(row);
    }
  }
}

/** The names in a RowDescription. */
export function columnsIn(body: Buffer): string[] {
  const fields = new FieldReader(body);
  return fields.list(() => {
    const name = fields.string();
    fields.bytes(18);
    return name;
  });
}

/** The default, `insufficient_resources`, neither ends the session nor invites a retry. */
export function refusal(code = '53000'): InjectedError {
  const closes = FATAL_ERRORS.test(code);
  const severity = closes ? 'FATAL' : 'ERROR';
  const message = 'fault injected by Heckler';
  const bytes = encode(FROM_SERVER.error, `S${severity}\0V${severity}\0C${code}\0M${message}\0\0`);
  return { bytes, capture: captureError(code, message, bytes.length), closes };
}

function captureError(code: string, message: string, size: number): ReplyCapture {
  const blame: ReplyClass = CLIENT_ERRORS.test(code) ? 'client-error' : 'server-error';
  return { ...captureJson({ error: clip(message) }, size), result: code, class: blame };
}

/** Text as it is, and a value in binary format as PostgreSQL shows bytes. */
function show(value: SqlValue): string | null {
  if (value === null) return null;
  const isText = isUtf8(value) && !value.some((byte) => byte < 0x09);
  const start = value.subarray(0, 4 * LONGEST_VALUE);
  return clip(isText ? start.toString() : `\\x${start.toString('hex')}`, LONGEST_VALUE);
}
