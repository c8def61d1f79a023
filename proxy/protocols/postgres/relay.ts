import { Conversation } from '../ordered/conversation';
import { Unreadable } from '../ordered/flow';
import { FROM_CLIENT, FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage, readMessage } from './messages';
import { Pipeline } from './pipeline';
import { Prepared } from './prepared';
import { Query } from './query';
import { cancelSession, OPENING_LENGTH, openingOf, registerSession } from './startup';
import { Statement } from './statement';
import { Transaction } from './transaction';

const FRONTEND_TYPES = 'BCDEFHPQSXcdfp';
const BACKEND_TYPES = '123ACDEGHIKNRSTVWZcdnstv';

export class PostgresRelay extends Conversation {
  private readonly prepared = new Prepared();
  private readonly pipeline = new Pipeline(this);
  private readonly transaction = new Transaction();
  /** The encryption that the client has asked for, until the server answers. */
  private offered: string | null = null;

  protected async relayRequests(): Promise<void> {
    await this.relayStartup();
    const { requests, pipeline } = this;
    for (;;) {
      await requests.peek();
      if (pipeline.blocked) await this.until(() => !pipeline.blocked);
      const message = await readMessage(requests, FRONTEND_TYPES);
      const statement = this.follow(message);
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
        if (message.type === FROM_SERVER.backendKeyData) registerSession(message.body, this);
        if (message.type === FROM_SERVER.copyBothResponse)
          throw new Unreadable('PostgreSQL replication');
        await this.pipeline.received(message);
      }
      this.notify();
    }
  }

  private async relayStartup(): Promise<void> {
    for (;;) {
      const start = await this.requests.read(OPENING_LENGTH);
      const opening = openingOf(start);
      if (!opening) throw new Unreadable('malformed PostgreSQL');
      const rest = await this.requests.read(start.readUInt32BE(0) - OPENING_LENGTH);
      if (opening === 'cancel') cancelSession(rest);
      else if (opening === 'session') this.pipeline.marked('sync');
      else this.offered = opening;
      await this.requests.pass();
      if (!this.offered) return;
      await this.until(() => !this.offered);
    }
  }

  /** One byte with no frame: N declines, and the client starts again in the clear. */
  private async relayEncryptionAnswer(encryption: string, answer: number): Promise<void> {
    if (String.fromCharCode(answer) !== 'N') throw new Unreadable(encryption);
    await this.replies.read(1);
    await this.replies.pass();
    this.offered = null;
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
