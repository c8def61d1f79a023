import { Unreadable } from '../ordered/flow';
import { SqlText } from '../sql/text';
import { MYSQL, MYSQL_WITHOUT_ESCAPES } from './dialect';
import type { Capabilities } from './handshake';
import { encodePacket, type Packet, PacketFields } from './packets';
import { readParameterHead, readValues } from './parameters';
import { type BoundStatement, PreparedStatement } from './prepared';
import { NO_BACKSLASH_ESCAPES, type ReplyForm, type ReplyReader } from './reply';

const QUIT = 0x01;
const QUERY = 0x03;
const FIELD_LIST = 0x04;
const PROCESS_INFO = 0x0a;
const PING = 0x0e;
const CHANGE_USER = 0x11;
const BINLOG_DUMP = 0x12;
const PREPARE = 0x16;
const EXECUTE = 0x17;
const SEND_LONG_DATA = 0x18;
const CLOSE = 0x19;
const RESET = 0x1a;
const FETCH = 0x1c;
const BINLOG_DUMP_GTID = 0x1e;
const RESET_CONNECTION = 0x1f;
const MARIADB_BULK_EXECUTE = 0xfa;

/** MariaDB takes this id for the latest statement, so that an Execute can follow its Prepare. */
const LATEST = 0xffffffff;

/** What a client has asked for. */
export interface MysqlCommand {
  /** Null when the server does not answer. */
  reply: ReplyForm | null;
  /** The SQL that it runs. */
  text?: SqlText;
  statement?: PreparedStatement;
  bound?: BoundStatement;
  /** It drops the session's prepared statements, and rolls its transaction back. */
  resetsSession?: boolean;
}

export const PING_PACKET = encodePacket(Buffer.of(PING));

/** Reads a session's commands, which refer to the statements that earlier ones prepared. */
export class CommandReader {
  private readonly statements = new Map<number, PreparedStatement>();
  private dialect = MYSQL;

  constructor(private readonly capabilities: Capabilities) {}

  read(packet: Packet): MysqlCommand {
    const { body } = packet;
    switch (body[0]) {
      case QUERY:
        return { reply: 'results', text: this.textOf(this.afterAttributes(body)) };
      case PREPARE:
        this.statements.delete(LATEST);
        return {
          reply: 'prepared',
          statement: new PreparedStatement(this.textOf(body.subarray(1))),
        };
      case EXECUTE:
      case MARIADB_BULK_EXECUTE:
        return this.execute(packet);
      case SEND_LONG_DATA:
        this.statements.get(idIn(body))?.addLongData(packet);
        return { reply: null };
      case RESET:
        this.statements.get(idIn(body))?.takeLongData();
        return { reply: 'packet' };
      case CLOSE:
        this.statements.delete(idIn(body));
        return { reply: null };
      case QUIT:
        return { reply: null };
      case FETCH:
      case FIELD_LIST:
        return { reply: 'rows' };
      case PROCESS_INFO:
        return { reply: 'results' };
      case CHANGE_USER:
        return { reply: 'login', resetsSession: true };
      case RESET_CONNECTION:
        return { reply: 'packet', resetsSession: true };
      case BINLOG_DUMP:
      case BINLOG_DUMP_GTID:
        throw new Unreadable('MySQL replication');
      default:
        return { reply: 'packet' };
    }
  }

  answered({ statement, resetsSession }: MysqlCommand, { statementId, status }: ReplyReader): void {
    if (resetsSession) this.statements.clear();
    if (statement && statementId !== undefined) {
      this.statements.set(statementId, statement).set(LATEST, statement);
    }
    if (status === undefined) return;
    this.dialect = status & NO_BACKSLASH_ESCAPES ? MYSQL_WITHOUT_ESCAPES : MYSQL;
  }

  /** A packet with a query of Heckler's own. */
  query(sql: string): Buffer {
    const start = this.capabilities.queryAttributes ? Buffer.of(QUERY, 0, 1) : Buffer.of(QUERY);
    return encodePacket(Buffer.concat([start, Buffer.from(sql)]));
  }

  private execute(packet: Packet): MysqlCommand {
    const statement = this.statements.get(idIn(packet.body));
    // The server does not know it either, and will say so.
    if (!statement) return { reply: 'results' };
    const bound =
      packet.body[0] === EXECUTE
        ? statement.execute(packet, this.capabilities.queryAttributes)
        : statement.executeBulk(packet);
    return { reply: 'results', text: statement.text, statement, bound };
  }

  private textOf(sql: Buffer): SqlText {
    return new SqlText(sql.toString(), this.dialect);
  }

  private afterAttributes(query: Buffer): Buffer {
    const fields = new PacketFields(query, 1);
    if (!this.capabilities.queryAttributes) return fields.rest();
    const count = fields.count();
    // The number of sets, which is always 1.
    fields.count();
    if (count > 0) {
      const { nulls, binding } = readParameterHead(fields, count, true);
      readValues(fields, binding?.types ?? [], nulls);
    }
    return fields.rest();
  }
}

/** A packet that makes the server forget the long data for this Execute's statement. */
export function resetFor({ body }: Packet): Buffer {
  return encodePacket(Buffer.concat([Buffer.of(RESET), body.subarray(1, 5)]));
}

function idIn(body: Buffer): number {
  return new PacketFields(body, 1).int(4);
}
