import type { CallHead } from '../../recording/tap';
import { Conversation } from '../ordered/conversation';
import { Exchange } from '../ordered/exchange';
import { Unreadable } from '../ordered/flow';
import { Queue } from '../ordered/queue';
import { breaksPairing, type RedisCommand, isCall, mayBlock } from './commands';
import { BLOCKED, captureReply, refusal, RedisRequest } from './evidence';
import { RedisJobs, type Repeat } from './jobs';
import type { SentCommand } from './jobs/job-system';
import { takesEntries } from './jobs/streams';
import { Subscriptions } from './subscriptions';
import { RedisTransaction } from './transaction';
import { ValueReader } from './value';

const ARRAY = '*'.charCodeAt(0);
const PING = '*1\r\n$4\r\nPING\r\n';
const MOST_COMMANDS_KEPT = 64;
/** A batch of a stream's entries has the room of this many replies. Those past it are no deliveries. */
const LARGEST_BATCH = 100;

/** A blocking command with no reply after this long is a worker waiting, not work in flight. */
const BLOCKED_AFTER_MS = 1000;

/** A command that awaits its reply. */
interface Turn {
  name: string;
  sent: SentCommand;
  /** How many arguments it has. A subscription is confirmed once for each. */
  arguments: number;
  exchange: Exchange | null;
  secret: boolean;
  /** The transaction that it opens or joins. */
  transaction?: RedisTransaction;
  /** A job that the client is to get in place of the reply. */
  repeat?: Repeat;
  timer?: NodeJS.Timeout;
}

export class RedisRelay extends Conversation {
  private readonly turns = new Queue<Turn>();
  private readonly subscriptions = new Subscriptions();
  private readonly jobs = new RedisJobs(this);
  private transaction: RedisTransaction | null = null;

  protected async relayRequests(): Promise<void> {
    for (;;) {
      const exchange = (await this.relayCommand())?.exchange;
      // Later commands of a pipeline wait, so that a fault affects the work of one call only.
      // A late reply changes no work, and the second request of a race may share this connection.
      if (exchange?.answer && exchange.answer.type !== 'late')
        await this.until(() => !exchange.answer);
    }
  }

  protected async relayReplies(): Promise<void> {
    const { replies, subscriptions, turns } = this;
    const turnOf = (reader: ValueReader): Turn | undefined =>
      subscriptions.isPush(reader, turns.first?.name) ? undefined : turns.first;
    const spill = (reader: ValueReader): Promise<void> =>
      turnOf(reader)?.exchange?.spill() ?? replies.pass();
    for (;;) {
      await replies.peek();
      const isBatch = turns.first !== undefined && takesEntries(turns.first.sent.words);
      const reader = new ValueReader(replies, spill, isBatch ? LARGEST_BATCH : 1);
      await reader.read();
      const turn = turnOf(reader);
      if (!turn && subscriptions.confirm(reader) === null) await this.jobs.notePush(reader);
      if (turn && this.completes(turn, reader)) {
        turns.shift();
        clearTimeout(turn.timer);
        if (turn.transaction?.passesReply() === false) replies.take();
        await (turn.exchange?.conclude(captureReply(reader, turn.secret)) ??
          this.pass(turn, reader));
        this.notify();
      } else if (!turn?.exchange?.answer) await replies.pass();
    }
  }

  /** Passes the reply to a command that is no call. */
  private async pass({ sent, repeat }: Turn, reader: ValueReader): Promise<void> {
    const { replies, jobs } = this;
    if (repeat) {
      replies.take();
      await jobs.deliver(repeat);
      replies.send(repeat.bytes);
    } else if (this.link.tap.settings) await jobs.noteReply(sent, reader);
    await replies.pass();
  }

  private async relayCommand(): Promise<Turn | null> {
    const { requests } = this;
    let turn = undefined as Turn | null | undefined;
    const forward = async (reader: ValueReader): Promise<void> => {
      if (turn === undefined) {
        turn = this.begin(reader);
        if (turn?.exchange?.waits) await turn.exchange.awaitTurn();
      }
      if ((turn?.exchange?.fate ?? 'deliver') === 'deliver' && !turn?.repeat) await requests.pass();
      else requests.take();
    };
    const reader = new ValueReader(requests, forward);
    await ((await requests.peek()) === ARRAY ? reader.read() : reader.readInline());
    await forward(reader);

    if (turn?.repeat) requests.send(PING);
    else if (turn?.exchange?.fate === 'refuse') {
      // A refused EXEC ends its transaction, as it does when the server refuses it.
      requests.send(turn.name === 'EXEC' ? '*1\r\n$7\r\nDISCARD\r\n' : PING);
    } else if (turn?.exchange?.fate === 'drop') {
      await this.until(() => this.turns.first === turn);
      await turn.exchange.conclude(null);
    }
    return turn ?? null;
  }

  /** Null for an empty command, which the server ignores. */
  private begin({ value, blobs, length, size }: ValueReader): Turn | null {
    if (!Array.isArray(value) || value.length === 0) return null;
    const [word = '', ...args] = value.map(String);
    const name = word.toUpperCase();
    const command: RedisCommand = [name, ...args];
    const blindSpot = breaksPairing(command, this.transaction !== null);
    if (blindSpot) throw new Unreadable(blindSpot);

    const sent = { words: command, blobs };
    const turn: Turn = { name, sent, arguments: length - 1, exchange: null, secret: false };
    this.turns.push(turn);
    if (name === 'MULTI') turn.transaction = this.transaction ??= new RedisTransaction();
    else if (this.transaction) this.continueTransaction(this.transaction, turn, command, size);
    else this.beginCommand(turn, command, size);
    return turn;
  }

  private beginCommand(turn: Turn, command: RedisCommand, size: number): void {
    const { settings } = this.link.tap;
    if (!settings || !isCall(command) || turn.name === 'EXEC') return;
    const request = new RedisRequest().add(command, size);
    const exchange = this.beginCall(turn, request, request.head(turn.name), [turn.sent]);
    if (!exchange) turn.repeat = this.jobs.repeatFor(turn.sent);
    if (exchange?.fate === 'deliver' && mayBlock(command)) {
      turn.timer = setTimeout(() => exchange.release(BLOCKED), BLOCKED_AFTER_MS).unref();
    }
  }

  private continueTransaction(
    transaction: RedisTransaction,
    turn: Turn,
    command: RedisCommand,
    size: number,
  ): void {
    const { name } = turn;
    const { settings } = this.link.tap;
    if (name === 'EXEC' || name === 'DISCARD' || name === 'RESET') {
      this.transaction = null;
      if (name !== 'EXEC' || !settings) return;
      const { request, commands } = transaction;
      const exchange = this.beginCall(turn, request, request.head(name), commands);
      if (exchange) transaction.executedBy(exchange);
      return;
    }
    turn.transaction = transaction;
    transaction.request.add(command, size);
    if (transaction.commands.length < MOST_COMMANDS_KEPT) transaction.commands.push(turn.sent);
    transaction.stepwise &&= this.turns.first === turn;
    if (transaction.stepwise && settings && isCall(command)) {
      const request = new RedisRequest().add(command, size);
      this.beginCall(turn, request, request.queuingHead(name), []);
    }
  }

  private beginCall(
    turn: Turn,
    request: RedisRequest,
    head: CallHead,
    commands: SentCommand[],
  ): Exchange | null {
    const { name } = turn;
    const call = this.jobs.describe(commands, { head, request: request.capture(name) });
    if (!call) return null;
    turn.secret = request.secret;
    // Only hanging up undoes a subscription that the client is told has failed.
    turn.exchange = Exchange.begin(this, call.head, call.request, (code) =>
      refusal(code, name.endsWith('SUBSCRIBE') && turn.exchange?.fate === 'deliver'),
    );
    return turn.exchange;
  }

  private completes(turn: Turn, reader: ValueReader): boolean {
    if (turn.name === 'RESET' && reader.type === '+') this.subscriptions.reset();
    const left = turn.name.endsWith('SUBSCRIBE') ? this.subscriptions.confirm(reader) : null;
    if (left === null) return true;
    // With no arguments, the server confirms each subscription that it ends.
    return turn.arguments === 0 ? !(left > 0) : --turn.arguments === 0;
  }
}
