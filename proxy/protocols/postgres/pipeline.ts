import { CAPTURE_LIMIT } from '../../../wire/call';
import type { Conversation } from '../ordered/conversation';
import { Queue } from '../ordered/queue';
import { encode, type PostgresMessage } from './messages';
import { columnsIn, type Query } from './query';
import { answersStandIn, Statement } from './statement';

/** Sync, Flush, and the end of COPY data. */
type Mark = 'S' | 'H' | 'c';
type Entry = Statement | Mark | { described?: Query };

/** The messages with which a statement's own reply can start, after what merely describes it. */
const REPLY_TYPES = 'DCIsdcEZ';
/** Notifications and changed settings belong to the session, not to the reply around them. */
const SESSION_TYPES = 'AS';

/**
 * Pairs the server's messages with what the client sent, by the rules in "Message Flow" in
 * PostgreSQL's manual. A reply is whole at ReadyForQuery and not at CommandComplete, because a
 * statement outside a transaction block is committed in between.
 */
export class Pipeline {
  /** An Execute has been sent that nothing has yet asked the server to answer. */
  awaitsFlush = false;
  private readonly queue = new Queue<Entry>();
  /** Calls that have had their CommandComplete. */
  private completed: Statement[] = [];
  private unanswered = 0;
  /** The latest statement with a fault, and whether the server has all it needs to answer it. */
  private faulted?: Statement;
  private sealed = false;
  /** The faulted statement, once its reply has begun. */
  private spoiled?: Statement;
  /** After this error, the server skips everything up to a Sync that has yet to be sent. */
  private skipping?: PostgresMessage;
  /** The server ignores Sync and Flush while it takes COPY data. */
  private copying = false;

  constructor(private readonly conversation: Conversation) {}

  get idle(): boolean {
    return this.unanswered === 0 && this.completed.length === 0;
  }

  /** Nothing more may reach the server until a fault has been carried out. */
  get blocked(): boolean {
    return this.sealed && Boolean(this.faulted?.faulted);
  }

  sent(statement: Statement): void {
    if (this.skipping) return statement.skip(this.skipping);
    if (statement.faulted && this.faulted !== statement && this.faulted?.faulted) {
      // Statements under one Sync share one answer, which can go wrong in only one way.
      statement.exchange?.disarm();
    }
    if (statement.faulted) this.faulted = statement;
    this.sealed = statement.type === 'Q';
    this.awaitsFlush = statement.type === 'E';
    this.unanswered++;
    this.queue.push(statement);
  }

  marked(mark: Mark): void {
    if (mark !== 'H' || this.awaitsFlush || this.copying) this.queue.push(mark);
    this.sealed = mark !== 'c' || this.faulted?.type === 'Q';
    this.awaitsFlush = false;
    if (mark === 'S') this.skipping = undefined;
  }

  describing(described?: Query): void {
    if (!this.skipping) this.queue.push({ described });
  }

  async received(message: PostgresMessage): Promise<void> {
    const { type } = message;
    const entry = this.next();
    const statement = entry instanceof Statement ? entry : undefined;
    if (statement?.rollingBack && 'CNZ'.includes(type)) {
      statement.rollingBack = type !== 'Z';
      this.conversation.replies.take();
      return;
    }
    if (type === 'E' && statement?.standingIn && !answersStandIn(message)) statement.skip(message);
    if (statement?.faulted && REPLY_TYPES.includes(type)) this.spoiled = statement;
    if (!statement?.standingIn) statement?.result?.add(message);

    await this.forward(type);
    await this.conversation.replies.stream(message.rest, () => this.forward(type));

    if (type === 'Z') await this.ready(entry);
    else if (type === 'E') await this.failed(statement, message);
    else if (type === 'T' || type === 'n') this.described(entry, message);
    else if (type === 'G') this.beginCopy(statement);
    else if ('CIs'.includes(type) && statement?.type === 'E') this.complete(statement);
    if (this.completed.length > 0) await this.settleUnlessSyncing();
  }

  private async forward(type: string): Promise<void> {
    const { replies } = this.conversation;
    const exchange = this.spoiled?.exchange;
    // A client sends no COPY data until it is asked to.
    if (!exchange?.answer || type === 'G') await replies.pass();
    else if (exchange.answer.type !== 'error') {
      if (replies.withheld > CAPTURE_LIMIT) await exchange.spill();
    } else if (SESSION_TYPES.includes(type)) await replies.pass();
    else replies.take();
  }

  /** The entry that the server is answering, or with `flushes` a Flush that comes before it. */
  private next(flushes = false): Entry | undefined {
    for (; ; this.queue.shift()) {
      const entry = this.queue.first;
      if (entry === 'c') this.copying = false;
      else if (entry === 'H' ? flushes && !this.copying : entry !== 'S' || !this.copying) {
        return entry;
      }
    }
  }

  private described(entry: Entry | undefined, { type, body }: PostgresMessage): void {
    if (typeof entry !== 'object') return;
    const query = entry instanceof Statement ? entry.query : entry.described;
    if (query && type === 'T') query.columns = columnsIn(body);
    if (!(entry instanceof Statement)) this.queue.shift();
  }

  private beginCopy(statement?: Statement): void {
    this.sealed = false;
    this.copying = statement?.type === 'E';
  }

  private complete(statement: Statement): void {
    this.queue.shift();
    this.unanswered--;
    if (statement.exchange) this.completed.push(statement);
  }

  private async ready(entry?: Entry): Promise<void> {
    if (entry === 'S') this.queue.shift();
    else if (entry instanceof Statement && entry.type === 'Q') this.complete(entry);
    await this.settle('synced');
  }

  private async failed(statement: Statement | undefined, error: PostgresMessage): Promise<void> {
    if (statement?.type === 'Q') return statement.conclude();
    if (statement) this.complete(statement);
    else if (this.next() === 'S') this.completed.at(-1)?.result?.add(error);
    for (let entry = this.next(); entry !== 'S'; entry = this.next()) {
      if (entry === undefined) {
        this.skipping = error;
        this.awaitsFlush = false;
        break;
      }
      this.queue.shift();
      if (!(entry instanceof Statement)) continue;
      this.unanswered--;
      entry.skip(error);
    }
    await this.settle('failed');
  }

  /** A faulted statement's work is not done until the Sync, even if other statements come first. */
  private async settleUnlessSyncing(): Promise<void> {
    const { conversation } = this;
    await conversation.until(() => this.next(true) !== undefined || conversation.requests.ended);
    const entry = this.next(true);
    if (entry === 'H' || (entry !== 'S' && !this.spoiled?.faulted)) await this.settle('flushed');
  }

  private async settle(server: 'synced' | 'flushed' | 'failed'): Promise<void> {
    for (const statement of this.completed) {
      if (statement.exchange?.answer?.type !== 'error' || server === 'failed') {
        await statement.conclude();
        continue;
      }
      // The work is done, but the server must still end up as the error would have left it.
      statement.standIn();
      this.sent(statement);
      if (statement.type === 'E' && server === 'synced') {
        this.conversation.requests.send(encode('S', ''));
        this.marked('S');
      }
      this.sealed = true;
    }
    this.completed = [];
  }
}
