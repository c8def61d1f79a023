import { REDACTED } from '../../../wire/redaction';
import type { ReplyCapture } from '../../recording/tap';
import { captureJson } from '../ordered/evidence';
import { Unreadable } from '../ordered/flow';
import { carriesProof } from './certificate-proof';
import { RowSample } from '../sql/values';
import { binaryRow, type Column, columnIn, textRow } from './columns';
import { captureError, errorIn, type ServerError } from './errors';
import type { Capabilities } from './handshake';
import type { MysqlClaim } from './jobs';
import { EOF, ERR, LONGEST_PACKET, OK, type Packet, PacketFields, SEND_FILE } from './packets';
import type { PreparedStatement } from './prepared';

/** Flags of the server's status. */
export const IN_TRANSACTION = 0x0001;
export const AUTOCOMMIT = 0x0002;
const MORE_RESULTS = 0x0008;
const CURSOR_EXISTS = 0x0040;
export const NO_BACKSLASH_ESCAPES = 0x0200;

/** The code of an ERR packet that is only MariaDB's report of progress. */
const PROGRESS = 0xffff;

/** The form of the reply that a command gets. */
export type ReplyForm = 'login' | 'results' | 'prepared' | 'rows' | 'packet';

/** The connection, as a reply's reader needs it. */
export interface PacketSource {
  readonly capabilities: Capabilities;
  /** Set if the reply may hold jobs. Each packet is then withheld until the next is asked for. */
  readonly claim?: MysqlClaim;
  /** The start of the server's next packet. All of it has then been forwarded or withheld. */
  next(): Promise<Packet>;
  /** The server waits for a file, so the client must hear all that it has said. */
  askForFile(): Promise<void>;
}

/**
 * Follows one reply to its end, and gathers its evidence.
 *
 *   results = ( OK | file request, OK | count, columns, [EOF], rows, EOF ) while more results
 *
 * An ERR packet may come in place of any other, and ends the reply.
 */
export class ReplyReader {
  /** Absent when no packet of the reply had one, as an error has not. */
  status?: number;
  error?: ServerError;
  /** The id that a Prepare was given. */
  statementId?: number;
  /** A login ended with MariaDB's proof of which certificate the server has. */
  provesCertificate = false;
  affectedRows = 0;
  private insertId = 0;
  private readonly sample = new RowSample();

  constructor(
    private readonly source: PacketSource,
    private readonly recording: boolean,
    /** The statement that is being prepared or executed. Its rows are binary. */
    private readonly statement?: PreparedStatement,
  ) {}

  async read(form: ReplyForm): Promise<void> {
    if (form === 'login') await this.readLogin();
    else if (form === 'prepared') await this.readPrepared();
    else if (form === 'rows') await this.readRows(null);
    else if (form === 'packet') await this.readStatus();
    else while (await this.readResult());
  }

  capture(size: number, holdsSecrets: boolean): ReplyCapture {
    const { error, affectedRows, insertId, sample } = this;
    if (error) return captureError(holdsSecrets ? { ...error, message: REDACTED } : error, size);
    const body = { affectedRows, insertId: insertId || undefined, rows: sample.rows };
    return { ...captureJson(body, size, sample.secrets), result: 'OK', class: 'success' };
  }

  /** Null once the server has reported an error. */
  private async next(): Promise<Packet | null> {
    while (!this.error) {
      const packet = await this.source.next();
      if (packet.body[0] !== ERR) return packet;
      if (new PacketFields(packet.body, 1).int(2) !== PROGRESS) this.error = errorIn(packet.body);
    }
    return null;
  }

  /** Every method of logging in trades packets that start with 0x01 or 0xFE, until an OK. */
  private async readLogin(): Promise<void> {
    let packet = await this.next();
    while (packet && packet.body[0] !== OK) packet = await this.next();
    if (!packet) return;
    this.takeOk(packet.body);
    this.provesCertificate = carriesProof(packet.body);
  }

  private async readStatus(): Promise<void> {
    const packet = await this.next();
    if (packet?.body[0] === OK) this.takeOk(packet.body);
  }

  private async readPrepared(): Promise<void> {
    const packet = await this.next();
    if (!packet || !this.statement) return;
    if (packet.body[0] !== OK) throw new Unreadable('malformed MySQL');
    const fields = new PacketFields(packet.body, 1);
    this.statementId = fields.int(4);
    const [columns, parameters] = [fields.int(2), fields.int(2)];
    // A filler, and the number of warnings.
    fields.bytes(3);
    const described = fields.exhausted || fields.int(1) !== 0;
    this.statement.parameterCount = parameters;
    if (parameters > 0) await this.readColumns(described ? parameters : 0);
    if (columns > 0) this.statement.columns = await this.readColumns(described ? columns : 0);
  }

  /** Whether another result follows. */
  private async readResult(): Promise<boolean> {
    const packet = await this.next();
    if (!packet) return false;
    if (packet.body[0] === SEND_FILE) {
      await this.source.askForFile();
      return true;
    }
    if (packet.body[0] === OK) this.takeOk(packet.body);
    else await this.readResultSet(packet);
    return !this.error && this.has(MORE_RESULTS);
  }

  private async readResultSet({ body }: Packet): Promise<void> {
    const { statement, source } = this;
    const fields = new PacketFields(body);
    const count = fields.count();
    const described = !source.capabilities.optionalColumns || fields.int(1) !== 0;
    if (!fields.exhausted) throw new Unreadable('malformed MySQL');
    const columns = await this.readColumns(described ? count : 0);
    if (statement && described) statement.columns = columns;
    // A cursor's rows come only when they are fetched.
    if (!this.has(CURSOR_EXISTS)) await this.readRows(statement?.columns ?? columns);
  }

  private async readColumns(count: number): Promise<Column[]> {
    const { capabilities } = this.source;
    const columns: Column[] = [];
    for (let left = count; left > 0 && !this.error; left--) {
      const packet = await this.next();
      // A prepared statement's columns may be needed by a later execution.
      if (packet && (this.recording || this.statement)) {
        columns.push(columnIn(packet.body, capabilities));
      }
    }
    const end = capabilities.deprecateEof ? null : await this.next();
    if (end && !isEnd(end)) throw new Unreadable('malformed MySQL');
    if (end) this.takeEnd(end.body);
    return columns;
  }

  private async readRows(columns: Column[] | null): Promise<void> {
    const { claim } = this.source;
    for (let packet = await this.next(); packet; packet = await this.next()) {
      if (isEnd(packet)) {
        this.takeEnd(packet.body);
        // The packets of a further result are numbered on from this one.
        return this.has(MORE_RESULTS) ? undefined : claim?.seeEnd(packet);
      }
      const sample = claim ? new RowSample() : this.sample;
      if (!columns || !this.recording || sample.full) continue;
      const values = this.statement ? binaryRow(packet.body, columns) : textRow(packet.body);
      sample.add(
        columns.map(({ name }) => name),
        values,
      );
      if (claim) await claim.seeRow(packet, sample.rows[0] ?? {});
    }
  }

  private takeOk(body: Buffer): void {
    const fields = new PacketFields(body, 1);
    this.affectedRows += fields.count();
    this.insertId = fields.count() || this.insertId;
    this.status = fields.int(2);
  }

  private takeEnd(body: Buffer): void {
    if (this.source.capabilities.deprecateEof) this.takeOk(body);
    else this.status = new PacketFields(body, 3).int(2);
  }

  private has(flag: number): boolean {
    return Boolean((this.status ?? 0) & flag);
  }
}

/** A row can start with the same byte, but only if its first value fills a whole packet. */
function isEnd({ body, length }: Packet): boolean {
  return body[0] === EOF && length < LONGEST_PACKET;
}
