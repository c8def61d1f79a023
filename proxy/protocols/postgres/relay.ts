import { Conversation } from '../ordered/conversation';
import { Unreadable } from '../ordered/flow';
import { choosesBinding, offersBinding, startInClear } from './channel-binding';
import { seeNotification } from './jobs';
import { FROM_CLIENT, FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage, readMessage } from './messages';
import { Pipeline } from './pipeline';
import { Prepared } from './prepared';
import { Query } from './query';
import { cancelSession, type Opening, OPENING_LENGTH, openingOf, registerSession } from './startup';
import { Statement } from './statement';
import { Transaction } from './transaction';

const FRONTEND_TYPES = 'BCDEFHPQSXcdfp';
const BACKEND_TYPES = '123ACDEGHIKNRSTVWZcdnstv';

export class PostgresRelay extends Conversation {
  private readonly prepared = new Prepared();
  private readonly pipeline = new Pipeline(this);
  private readonly transaction = new Transaction();
  /** The encryption that the client has asked for, until the server answers. */
  private offered: Opening | null = null;
  /** The message that opened the session, once the server has it. */
  private startup?: Buffer;

  protected async relayRequests(): Promise<void> {
    if (!this.startup) await this.relayStartup();
    const { requests, pipeline } = this;
    for (;;) {
      await requests.peek();
      if (pipeline.blocked) await this.until(() => !pipeline.blocked);
      const message = await readMessage(requests, FRONTEND_TYPES);
      if (choosesBinding(message)) this.link.tls?.refuse('channel-binding');
      const statement = this.follow(message);
      if (statement?.exchange?.waits) await statement.exchange.awaitTurn();
      if (statement?.exchange && statement.exchange.fate !== 'deliver') {
        await this.intercept(statement, message);
      } else {
        if (statement) pipeline.sent(statement);
        await requests.pass();
        if (message.rest > 0) await requests.stream(message.rest, () => requests.pass());
      }
      this.notify();
    }
  }

  protected async relayReplies(): Promise<void> {
    for (;;) {
      const first = await this.replies.peek();
      if (this.offered) await this.relayEncryptionAnswer(this.offered, first);
      else {
        const message = await readMessage(this.replies, BACKEND_TYPES);
        if (offersBinding(message)) await this.avoidBinding();
        if (message.type === FROM_SERVER.backendKeyData) registerSession(message.body, this);
        if (message.type === FROM_SERVER.copyBothResponse)
          throw new Unreadable('PostgreSQL replication');
        if (this.link.tap.settings) await this.seeJobs(message);
        await this.pipeline.received(message);
      }
      this.notify();
    }
  }

  private seeJobs(message: PostgresMessage): Promise<void> | undefined {
    const { pipeline } = this;
    return message.type === FROM_SERVER.notification
      ? seeNotification(this, message, () => pipeline.idle)
      : pipeline.answering?.claim?.see(message);
  }

  private async relayStartup(): Promise<void> {
    for (;;) {
      const start = await this.requests.read(OPENING_LENGTH);
      const opening = openingOf(start);
      if (!opening) throw new Unreadable('malformed PostgreSQL');
      const rest = await this.requests.read(start.readUInt32BE(0) - OPENING_LENGTH);
      if (opening === 'cancel') cancelSession(rest);
      else if (opening === 'session') this.started(Buffer.concat([start, rest]));
      else this.offered = opening;
      await this.requests.pass();
      if (!this.offered) return;
      await this.until(() => !this.offered);
    }
  }

  private started(startup: Buffer): void {
    this.startup = startup;
    this.pipeline.marked('sync');
  }

  /** One byte with no frame. The client starts again: in TLS after S, and in the clear after N. */
  private async relayEncryptionAnswer(encryption: Opening, byte: number): Promise<void> {
    const answer = String.fromCharCode(byte);
    if (answer !== 'N' && answer !== 'S') throw new Unreadable(encryption);
    await this.replies.read(1);
    await this.replies.pass();
    if (answer === 'S')
      this.startTls('TLS', (inside) => new PostgresRelay(inside, 'PostgreSQL').run());
    this.offered = null;
  }

  /** Moves the session to a connection on which the server offers no binding, if there is one. */
  private async avoidBinding(): Promise<void> {
    const { link, startup } = this;
    const { client, tls } = link;
    if (!tls?.dialInClear || !startup) return;
    const upstream = await startInClear(tls.dialInClear, startup);
    if (!upstream) return;
    if (client.destroyed || client.readableEnded) return void upstream.destroy();
    this.handOver(() => {
      link.upstream.destroy();
      const relay = new PostgresRelay({ ...link, upstream }, 'PostgreSQL');
      relay.started(startup);
      relay.run();
      client.once('end', () => {
        // A client that insists on binding leaves without an answer.
        if (relay.requests.position === 0 && !relay.replies.ended) tls.refuse('channel-binding');
      });
    });
  }

  /** Keeps track of a client's message, and gives the statement that it runs, if any. */
  private follow(message: PostgresMessage): Statement | null {
    const { type, body, size } = message;
    const { pipeline, prepared, transaction } = this;
    switch (type) {
      case FROM_CLIENT.execute:
        return new Statement(this, type, transaction, prepared.execute(message));
      case FROM_CLIENT.query: {
        const query = new Query(new FieldReader(body).string());
        return new Statement(this, type, transaction, { query, parameters: [], size });
      }
      case FROM_CLIENT.functionCall:
        // It ends in ReadyForQuery, as a Query does.
        return new Statement(this, FROM_CLIENT.query, transaction);
      case FROM_CLIENT.parse:
        prepared.parse(message);
        break;
      case FROM_CLIENT.bind:
        prepared.bind(message);
        break;
      case FROM_CLIENT.describe:
        pipeline.describing(prepared.described(message));
        break;
      case FROM_CLIENT.sync:
        pipeline.marked('sync');
        break;
      case FROM_CLIENT.flush:
      case FROM_CLIENT.terminate:
        pipeline.marked('flush');
        break;
      case FROM_CLIENT.copyDone:
      case FROM_CLIENT.copyFail:
        pipeline.marked('copy-end');
    }
    return null;
  }

  /** Keeps a statement from the server. */
  private async intercept(statement: Statement, { rest }: PostgresMessage): Promise<void> {
    const { requests, pipeline } = this;
    requests.take();
    await requests.stream(rest, () => requests.take());
    // The statements before it are answered first, as if it had not been sent yet.
    if (pipeline.awaitsFlush) {
      requests.send(encode(FROM_CLIENT.flush, ''));
      pipeline.marked('flush');
      this.notify();
    }
    await this.until(() => pipeline.idle);
    if (statement.exchange?.fate === 'drop') return statement.exchange.conclude(null);
    statement.standIn();
    pipeline.sent(statement);
  }
}
