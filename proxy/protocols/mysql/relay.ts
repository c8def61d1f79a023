import { CAPTURE_LIMIT } from '../../../wire/call';
import type { CallHead } from '../../recording/tap';
import { Conversation } from '../ordered/conversation';
import { Exchange, type InjectedError } from '../ordered/exchange';
import { Unreadable } from '../ordered/flow';
import { noteRowsAdded, tableClaimedBy, withJobTables } from '../sql/jobs';
import { awaitVerdictOnProof } from './certificate-proof';
import { CommandReader, type MysqlCommand, PING_PACKET, resetFor } from './commands';
import { refusal, rollsBack } from './errors';
import { agreedIn, type Capabilities, type CapabilityFlags, offeredIn } from './handshake';
import { MysqlClaim } from './jobs';
import { finishPacket, HEADER_LENGTH, type Packet, readPacket } from './packets';
import { type PacketSource, ReplyReader } from './reply';
import { MysqlTransaction } from './transaction';

/** A command that awaits its reply. */
interface Turn {
  command: MysqlCommand;
  exchange: Exchange | null;
  head?: CallHead;
  claim?: MysqlClaim;
  /** The server is answering a command that the client never sent. */
  standingIn?: boolean;
}

/**
 * The server gets one command at a time, as it would take them anyway.
 *
 *   greeting ─▶ login ─▶ idle ─ command ─▶ turn ─ end of its reply ─▶ idle
 *                                          │ ▲
 *                             file request ▼ │ empty packet
 *                                        uploading
 */
export class MysqlRelay extends Conversation {
  private offered?: CapabilityFlags;
  private session?: { capabilities: Capabilities; commands: CommandReader };
  private readonly transaction = new MysqlTransaction();
  private turn: Turn | null = null;
  private uploading = false;
  /** Of the client's latest packet. An injected error must follow on from it. */
  private sequence = 0;

  protected async relayRequests(): Promise<void> {
    const { requests } = this;
    const commands = await this.relayHandshake();
    for (;;) {
      const packet = await readPacket(requests);
      const isCommand = packet.sequence === 0 && !this.uploading;
      if (isCommand) {
        if (this.turn) await this.until(() => !this.turn);
        await this.relayCommand(packet, commands);
      } else if (this.turn) {
        if (packet.length === 0) this.uploading = false;
        await this.deliver(packet);
      } else throw new Unreadable('malformed MySQL');
    }
  }

  protected async relayReplies(): Promise<void> {
    const { replies } = this;
    if (!this.offered) await this.relayGreeting();
    for (;;) {
      await replies.peek();
      const { turn, session } = this;
      // A server says unasked why it is about to hang up.
      if (!turn || !session) await this.nextPacket(null);
      else {
        await this.relayReply(turn, session.capabilities, session.commands);
        this.turn = null;
        this.notify();
      }
    }
  }

  private async relayGreeting(): Promise<void> {
    const greeting = await readPacket(this.replies);
    this.offered = offeredIn(greeting.body);
    this.notify();
    await finishPacket(this.replies, greeting, () => this.replies.pass());
  }

  /** The client's first packet has asked for TLS. Its login follows inside, with no new greeting. */
  private async goOnInTls(): Promise<never> {
    await this.requests.pass();
    return this.startTls('TLS', (inside) => {
      const relay = new MysqlRelay(inside, 'MySQL');
      relay.offered = this.offered;
      relay.run();
    });
  }

  private async relayHandshake(): Promise<CommandReader> {
    const response = await readPacket(this.requests);
    await this.until(() => this.offered !== undefined);
    const capabilities = agreedIn(response.body, this.offered as CapabilityFlags);
    if (!capabilities.protocol41) throw new Unreadable('malformed MySQL');
    if (capabilities.tls && !this.link.tls) return this.goOnInTls();
    if (capabilities.compression) throw new Unreadable('MySQL compression');
    this.session = { capabilities, commands: new CommandReader(capabilities) };
    this.turn = { command: { reply: 'login' }, exchange: null };
    await this.deliver(response);
    return this.session.commands;
  }

  private async relayCommand(packet: Packet, commands: CommandReader): Promise<void> {
    const { requests } = this;
    const command = commands.read(packet);
    const turn = this.begin(command, packet);
    const { exchange } = turn;
    if (exchange?.waits) await exchange.awaitTurn();
    if (!exchange || exchange.fate === 'deliver') {
      if (command.reply) this.turn = turn;
      const changed = command.bound?.deliver();
      if (changed) {
        requests.take();
        requests.send(changed);
      }
      return this.deliver(packet);
    }
    this.sequence = await finishPacket(requests, packet, () => requests.take());
    if (exchange.fate === 'drop') return exchange.conclude(null);
    this.turn = { ...turn, standingIn: true };
    if (endsInRollback(turn)) requests.send(commands.query('ROLLBACK'));
    else requests.send(command.bound?.hasLongData ? resetFor(packet) : PING_PACKET);
  }

  private begin(command: MysqlCommand, packet: Packet): Turn {
    const { text, bound } = command;
    const { transaction, link } = this;
    const { settings } = link.tap;
    if (text && !settings) transaction.lose();
    const plain = text && settings && transaction.follow(text.meaning);
    if (!plain) return { command, exchange: null };

    const sent = { sql: text.sql, parameters: bound?.parameters() ?? [] };
    const ofTable = withJobTables(plain, sent, link.tap);
    const head = ofTable ? { ...ofTable, awaitsCommit: transaction.isOpen } : plain;
    const table = tableClaimedBy(plain.operation, settings.lateWork.jobTables);
    if (!transaction.claimed.isWorkers(text.meaning, head, table)) {
      const request = text.capture(sent.parameters, HEADER_LENGTH + packet.length);
      const refuse = (code?: string): InjectedError => refusal(this.sequence + 1, code);
      const exchange = Exchange.begin(this, head, request, refuse);
      if (exchange) return { command, exchange, head };
    }
    if (table?.role === 'own' && transaction.isOpen) transaction.claimed.set(table.table);
    return { command, exchange: null, claim: table && new MysqlClaim(this, sent, table) };
  }

  private async deliver(packet: Packet): Promise<void> {
    this.sequence = packet.sequence;
    this.sequence = await finishPacket(this.requests, packet, () => this.requests.pass());
  }

  private async relayReply(
    turn: Turn,
    capabilities: Capabilities,
    commands: CommandReader,
  ): Promise<void> {
    const { replies } = this;
    const { command, exchange, head, claim, standingIn } = turn;
    const source: PacketSource = {
      capabilities,
      claim,
      next: () => (claim ? this.nextWithheld() : this.nextPacket(exchange)),
      askForFile: () => {
        this.uploading = true;
        return replies.pass();
      },
    };
    const start = replies.position;
    const reply = new ReplyReader(source, Boolean(exchange ?? claim), command.statement);
    await reply.read((!standingIn && command.reply) || 'packet');
    if (reply.provesCertificate) awaitVerdictOnProof(this);
    commands.answered(command, reply);
    this.transaction.answered(reply);
    if (claim) return replies.pass();
    if (!exchange) return;

    if (head) noteRowsAdded(head, reply.affectedRows);
    const capture = reply.capture(replies.position - start, Boolean(command.text?.holdsSecrets));
    if (!standingIn && endsInRollback(turn)) {
      // The work is done, but the session must still end up as the error would have left it.
      this.requests.send(commands.query('ROLLBACK'));
      const undone = new ReplyReader(source, false);
      await undone.read('packet');
      this.transaction.answered(undone);
    }
    await exchange.conclude(capture);
  }

  /** Reads a packet of the server's. It is withheld only from a call that has a fault to come. */
  private async nextPacket(exchange: Exchange | null): Promise<Packet> {
    const { replies } = this;
    const packet = await readPacket(replies);
    await finishPacket(replies, packet, () => {
      if (!exchange?.answer) return replies.pass();
      return replies.withheld > CAPTURE_LIMIT ? exchange.spill() : undefined;
    });
    return packet;
  }

  /** Forwards the last packet, and withholds the next unless it is too long to keep. */
  private async nextWithheld(): Promise<Packet> {
    const { replies } = this;
    await replies.pass();
    const packet = await readPacket(replies);
    if (packet.body.length < packet.length)
      await finishPacket(replies, packet, () => replies.pass());
    return packet;
  }
}

/**
 * Whether the injected error is one after which a real server has no transaction: a deadlock, a
 * COMMIT that fails, or a BEGIN that does. Any other leaves the transaction open.
 */
function endsInRollback({ command, exchange }: Turn): boolean {
  if (exchange?.answer?.type !== 'error') return false;
  const undoes = exchange.fate === 'deliver' ? 'opens' : 'closes';
  return command.text?.meaning.transaction === undoes || rollsBack(exchange.answer.code);
}
