import { CAPTURE_LIMIT } from '../../../wire/call';
import type { Conversation } from '../ordered/conversation';
import { Backlog, type BacklogEntry, type Boundary } from './backlog';
import {
  answersDescribe,
  answersRollback,
  belongsToSession,
  endsExecute,
  FROM_CLIENT,
  FROM_SERVER,
  startsReply,
} from './message-types';
import { encode, type PostgresMessage } from './messages';
import type { Query } from './query';
import { answersStandIn, Statement } from './statement';

/** Why the server has nothing more to say about the statements that it has completed. */
type Settlement = 'synced' | 'flushed' | 'failed';

/**
 * Pairs the server's messages with what the client sent, by the rules in "Message Flow" in
 * PostgreSQL's manual. A reply is whole at ReadyForQuery and not at CommandComplete, because a
 * statement outside a transaction block is committed in between.
 *
 *     sent ──CommandComplete──▶ completed ──ReadyForQuery, Flush or an error──▶ concluded
 *      │ ▲                          │
 *      │ └──── as a stand-in ───────┘ when its fault is an error after the work
 *      └──an earlier error──▶ skipped
 */
export class Pipeline {
  /** An Execute has been sent that nothing has yet asked the server to answer. */
  awaitsFlush = false;
  private readonly backlog = new Backlog();
  /** Calls that have had their CommandComplete. */
  private completed: Statement[] = [];
  private unanswered = 0;
  /** The latest statement with a fault. */
  private faulted?: Statement;
  /** The server has all that it needs to answer what has been sent. */
  private answerable = false;
  /** The faulted statement, once its reply has begun. */
  private spoiled?: Statement;
  /** After this error, the server skips everything up to a Sync that has yet to be sent. */
  private skipping?: PostgresMessage;

  constructor(private readonly conversation: Conversation) {}

  get idle(): boolean {
    return this.unanswered === 0 && this.completed.length === 0;
  }

  /** The statement whose reply is arriving. */
  get answering(): Statement | undefined {
    const entry = this.backlog.answering();
    return entry instanceof Statement ? entry : undefined;
  }

  /** Nothing more may reach the server until a fault has been carried out. */
  get blocked(): boolean {
    return this.answerable && Boolean(this.faulted?.faulted);
  }

  sent(statement: Statement): void {
    if (this.skipping) return statement.skip(this.skipping);
    if (statement.faulted) this.takeFaultOf(statement);
    this.answerable = statement.isSimple;
    this.awaitsFlush = !statement.isSimple;
    this.unanswered++;
    this.backlog.push(statement);
  }

  marked(boundary: Boundary): void {
    const needlessFlush = boundary === 'flush' && !this.awaitsFlush && !this.backlog.copying;
    if (!needlessFlush) this.backlog.push(boundary);
    // A COPY that an Execute began still needs its Sync or Flush.
    this.answerable = boundary !== 'copy-end' || Boolean(this.faulted?.isSimple);
    this.awaitsFlush = false;
    if (boundary === 'sync') this.skipping = undefined;
  }

  describing(described?: Query): void {
    if (!this.skipping) this.backlog.push({ described });
  }

  async received(message: PostgresMessage): Promise<void> {
    const { type } = message;
    const { replies } = this.conversation;
    const entry = this.backlog.answering();
    const statement = entry instanceof Statement ? entry : undefined;
    if (statement?.rollingBack && answersRollback(type)) {
      statement.rollingBack = type !== FROM_SERVER.readyForQuery;
      replies.take();
      return;
    }
    if (statement) this.note(statement, message);

    await this.forward(type);
    await replies.stream(message.rest, () => this.forward(type));

    if (type === FROM_SERVER.readyForQuery) await this.ready(entry);
    else if (type === FROM_SERVER.error) await this.failed(statement, message);
    else if (answersDescribe(type)) this.described(entry, message);
    else if (type === FROM_SERVER.copyInResponse) this.beginCopy(statement);
    else if (endsExecute(type) && statement && !statement.isSimple) this.complete(statement);
    if (this.completed.length > 0) await this.settleUnlessSyncing();
  }

  /** Statements under one Sync share one answer, which can go wrong in only one way. */
  private takeFaultOf(statement: Statement): void {
    const anotherIsDue = this.faulted !== statement && this.faulted?.faulted;
    if (anotherIsDue) statement.exchange?.disarm();
    if (statement.faulted) this.faulted = statement;
  }

  private note(statement: Statement, message: PostgresMessage): void {
    const failsInEarnest =
      statement.standingIn && message.type === FROM_SERVER.error && !answersStandIn(message);
    if (failsInEarnest) statement.skip(message);
    if (statement.faulted && startsReply(message.type)) this.spoiled = statement;
    if (!statement.standingIn) statement.result?.add(message);
  }

  /** Passes, drops or goes on withholding what has been read of a message. */
  private async forward(type: string): Promise<void> {
    const { replies } = this.conversation;
    const exchange = this.spoiled?.exchange;
    // A client sends no COPY data until it is asked to.
    if (!exchange?.answer || type === FROM_SERVER.copyInResponse) {
      await replies.pass();
    } else if (exchange.answer.type !== 'error') {
      if (replies.withheld > CAPTURE_LIMIT) await exchange.spill();
    } else if (belongsToSession(type)) {
      await replies.pass();
    } else {
      replies.take();
    }
  }

  private described(entry: BacklogEntry | undefined, { type, body }: PostgresMessage): void {
    if (typeof entry !== 'object') return;
    const query = entry instanceof Statement ? entry.query : entry.described;
    // The description of the rows is still to come.
    if (type === FROM_SERVER.parameterDescription) return query?.takeParameterDescription(body);
    if (type === FROM_SERVER.rowDescription) query?.takeRowDescription(body);
    if (!(entry instanceof Statement)) this.backlog.shift();
  }

  private beginCopy(statement?: Statement): void {
    this.answerable = false;
    this.backlog.copying = statement !== undefined && !statement.isSimple;
  }

  private complete(statement: Statement): void {
    this.backlog.shift();
    this.unanswered--;
    if (statement.exchange) this.completed.push(statement);
  }

  private async ready(entry?: BacklogEntry): Promise<void> {
    if (entry === 'sync') this.backlog.shift();
    else if (entry instanceof Statement && entry.isSimple) this.complete(entry);
    await this.settle('synced');
  }

  private async failed(statement: Statement | undefined, error: PostgresMessage): Promise<void> {
    if (statement?.isSimple) return statement.conclude();
    if (statement) {
      this.complete(statement);
    } else if (this.backlog.answering() === 'sync') {
      // The implicit commit has failed, and with it the last statement.
      this.completed.at(-1)?.result?.add(error);
    }
    this.skipToSync(error);
    await this.settle('failed');
  }

  private skipToSync(error: PostgresMessage): void {
    for (;;) {
      const entry = this.backlog.answering();
      if (entry === 'sync') return;
      if (entry === undefined) break;
      this.backlog.shift();
      if (!(entry instanceof Statement)) continue;
      this.unanswered--;
      entry.skip(error);
    }
    this.skipping = error;
    this.awaitsFlush = false;
  }

  /** A faulted statement's work is not done until the Sync, even if other statements come first. */
  private async settleUnlessSyncing(): Promise<void> {
    const { conversation, backlog } = this;
    await conversation.until(() => backlog.next() !== undefined || conversation.requests.ended);
    const next = backlog.next();
    if (next === 'sync') return;
    if (next === 'flush' || !this.spoiled?.faulted) await this.settle('flushed');
  }

  private async settle(settlement: Settlement): Promise<void> {
    for (const statement of this.completed) {
      const owesError = statement.exchange?.answer?.type === 'error' && settlement !== 'failed';
      if (owesError) this.failAfterTheWork(statement, settlement);
      else await statement.conclude();
    }
    this.completed = [];
  }

  /** The work is done, but the server must still end up as the error would have left it. */
  private failAfterTheWork(statement: Statement, settlement: Settlement): void {
    statement.standIn();
    this.sent(statement);
    if (!statement.isSimple && settlement === 'synced') {
      this.conversation.requests.send(encode(FROM_CLIENT.sync, ''));
      this.marked('sync');
    }
    this.answerable = true;
  }
}
