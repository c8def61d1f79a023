import type { ReplyClass } from '../../../wire/call';
import { REDACTED } from '../../../wire/redaction';
import type { ReplyCapture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';
import type { InjectedError } from '../ordered/exchange';
import { RowSample } from '../sql/values';
import { wordsFor } from '../server-words';
import { FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage } from './messages';
import type { Portal } from './prepared';
import { showValues } from './query';

/** SQLSTATE classes that blame the statement or its data, not the server. */
const CLIENT_ERRORS = /^(0A|2|3[4DF]|4[24]|P0)/;
/** SQLSTATEs that a server gives only as it ends the session. */
const FATAL_ERRORS = /^(08|57P|53300|25P03)/;

/** Gathers the evidence of one reply: its command tag and first rows, or its error. */
export class Result {
  private command = '';
  private readonly sample = new RowSample();
  private size = 0;
  private error?: PostgresMessage;

  constructor(private readonly portal: Portal) {}

  get rowCount(): number {
    return Number(/\d+$/.exec(this.command)?.[0] ?? 0);
  }

  add(message: PostgresMessage): void {
    this.size += message.size;
    const { type, body } = message;
    if (type === FROM_SERVER.commandComplete) this.command = new FieldReader(body).string();
    else if (type === FROM_SERVER.error) this.error = message;
    else if (type === FROM_SERVER.dataRow && !this.sample.full) this.addRow(body);
  }

  capture(): ReplyCapture {
    const { command, sample, size, error } = this;
    const { query } = this.portal;
    if (error) {
      const fields = error.body.toString().split('\0');
      const field = (tag: string): string => fields.find((text) => text[0] === tag)?.slice(1) ?? '';
      return captureError(field('C'), query.holdsSecrets ? REDACTED : field('M'), size);
    }
    const capture = captureJson({ command, rows: sample.rows }, size, sample.secrets);
    // The server answers the COMMIT of an aborted transaction with this tag, and with no error.
    const { transaction, write } = query.meaning;
    if (command === 'ROLLBACK' && transaction === 'closes' && write) {
      return { ...capture, result: 'ROLLBACK', class: 'client-error' };
    }
    return { ...capture, result: 'OK', class: 'success' };
  }

  private addRow(body: Buffer): void {
    const { query, resultFormats = [] } = this.portal;
    const fields = new FieldReader(body);
    const values = fields.list(() => fields.value());
    this.sample.add(query.columns, showValues(values, query.columnTypes, resultFormats));
  }
}

/** The default, `insufficient_resources`, neither ends the session nor invites a retry. */
export function refusal(code = '53000'): InjectedError {
  const closes = FATAL_ERRORS.test(code);
  const severity = closes ? 'FATAL' : 'ERROR';
  const message = wordsFor('postgres', code);
  const bytes = encode(FROM_SERVER.error, `S${severity}\0V${severity}\0C${code}\0M${message}\0\0`);
  return { bytes, capture: captureError(code, message, bytes.length), closes };
}

function captureError(code: string, message: string, size: number): ReplyCapture {
  const blame: ReplyClass = CLIENT_ERRORS.test(code) ? 'client-error' : 'server-error';
  return { ...captureJson({ error: clip(message) }, size), result: code, class: blame };
}
