import { Conversation } from '../ordered/conversation';
import { Exchange, type InjectedError } from '../ordered/exchange';
import { Queue } from '../ordered/queue';
import { MongoCommand } from './command';
import { CommandRefusal } from './errors';
import { decode, encodeMessage, type MongoMessage, readMongoMessage } from './messages';
import { captureMongoReply } from './reply';
import { awaitsNews, followSession, loseSessions, rememberTailing } from './sessions';

/** A request, and what has become of it. */
interface Turn {
  id: number;
  /** Null for a legacy hello. */
  command: MongoCommand | null;
  exchange: Exchange | null;
  /** False for an unacknowledged write. */
  expectsReply: boolean;
  /** The server goes on replying unasked, as it does for an exhaust cursor. */
  streams?: boolean;
}

/** The server answers a connection's requests one at a time, and each reply names its request. */
export class MongoRelay extends Conversation {
  private readonly turns = new Queue<Turn>();

  protected async relayRequests(): Promise<void> {
    const { requests, turns } = this;
    for (;;) {
      const turn = this.begin(await readMongoMessage(requests));
      const { exchange } = turn;
      if (exchange?.waits) await exchange.awaitTurn();
      if (exchange && exchange.fate !== 'deliver') await this.intercept(turn, exchange);
      else {
        if (turn.expectsReply) turns.push(turn);
        else exchange?.release(null);
        await requests.pass();
      }
      // Later requests wait, so that a fault affects the work of one call only.
      if (exchange?.answer) await this.until(() => !exchange.answer);
    }
  }

  protected async relayReplies(): Promise<void> {
    const { replies, turns } = this;
    for (;;) {
      const message = await readMongoMessage(replies);
      const turn = turns.first;
      if (turn?.id !== message.responseTo) await replies.pass();
      else {
        await this.answer(turn, message);
        turns.shift();
        this.notify();
      }
    }
  }

  private begin({ id, sections, size, moreToCome }: MongoMessage): Turn {
    const command = sections && new MongoCommand(sections);
    const turn: Turn = { id, command, exchange: null, expectsReply: !moreToCome };
    if (!command || command.isHousekeeping) return turn;
    if (!this.link.tap.settings) loseSessions();
    else if (!awaitsNews(command)) {
      const head = command.head(followSession(command));
      turn.exchange = Exchange.begin(this, head, command.capture(size), (name) =>
        refusalOf(turn, command, name),
      );
    }
    return turn;
  }

  /** Keeps a request from the server. */
  private async intercept(turn: Turn, exchange: Exchange): Promise<void> {
    this.requests.take();
    await this.until(() => !this.turns.first);
    if (this.abortForError(turn)) this.turns.push(turn);
    else await exchange.conclude(null);
  }

  private async answer(turn: Turn, { sections, size, moreToCome }: MongoMessage): Promise<void> {
    const { command, exchange } = turn;
    if (!command || !sections) return exchange?.conclude(null) ?? this.replies.pass();
    if (command.tails) rememberTailing(decode(sections.body).cursor?.id);
    if (!exchange) return this.replies.pass();
    turn.streams = moreToCome;
    const reply = captureMongoReply(command, decode(sections.body), size);
    // The work is done, but the session must still end up as the error would have left it.
    if (exchange.fate === 'deliver' && !moreToCome && this.abortForError(turn)) {
      await readMongoMessage(this.replies);
    }
    await exchange.conclude(reply);
  }

  /** Aborts the transaction that an injected error would have ended. Says whether there is one. */
  private abortForError({ id, command, exchange }: Turn): boolean {
    if (!command || exchange?.answer?.type !== 'error') return false;
    const error = new CommandRefusal(command, exchange.fate === 'deliver', exchange.answer.code);
    if (error.abortsTransaction) this.requests.send(encodeMessage(id, 0, command.abort()));
    return error.abortsTransaction;
  }
}

function refusalOf(turn: Turn, command: MongoCommand, name?: string): InjectedError {
  const error = new CommandRefusal(command, turn.exchange?.fate === 'deliver', name);
  const { bytes, capture } = error.refusal(turn.id);
  return {
    // An unacknowledged write fails in silence.
    bytes: turn.expectsReply ? bytes : Buffer.alloc(0),
    capture,
    // Only hanging up stops a stream of replies that the client is told has failed.
    closes: Boolean(turn.streams),
  };
}
