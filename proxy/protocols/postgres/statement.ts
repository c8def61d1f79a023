import type { CallHead } from '../../recording/tap';
import type { Conversation } from '../ordered/conversation';
import { Exchange } from '../ordered/exchange';
import { noteRowsAdded, tableClaimedBy } from '../sql/jobs';
import { MOST_PARAMETERS } from '../sql/text';
import { Claim, withQueueing } from './jobs';
import { FROM_CLIENT } from './message-types';
import { encode, type PostgresMessage } from './messages';
import type { Portal } from './prepared';
import { type Query, showValues } from './query';
import { refusal, Result } from './result';
import type { Transaction } from './transaction';

/** Not SQL and not a portal, so the server fails on it, and names it in the error. */
const STAND_IN = 'heckler_injected_fault';

/** A Query or Execute message that awaits its reply. */
export class Statement {
  readonly query?: Query;
  readonly exchange: Exchange | null = null;
  readonly result?: Result;
  readonly claim?: Claim;
  /** The server is answering a stand-in. */
  standingIn = false;
  /** The server is answering a ROLLBACK that the client never sent. */
  rollingBack = false;
  private readonly head?: CallHead;

  constructor(
    private readonly conversation: Conversation,
    readonly type: 'Q' | 'E',
    transaction: Transaction,
    portal?: Portal,
  ) {
    this.query = portal?.query;
    const { settings } = conversation.link.tap;
    if (!portal || !settings) {
      transaction.lose();
      return;
    }
    const { query, parameters, parameterFormats = [], size } = portal;
    if (!query.meaning.isCall) return;
    const first = parameters.slice(0, MOST_PARAMETERS);
    const shown = showValues(first, query.parameterTypes, parameterFormats);
    const sent = { sql: query.sql, parameters: shown };
    const { tap } = conversation.link;
    const head = withQueueing(transaction.follow(query.meaning), sent, tap, transaction.isOpen);
    const table = tableClaimedBy(query.meaning.operation, settings.lateWork.jobTables);
    if (!transaction.claimed.isWorkers(query.meaning, head, table)) {
      this.head = head;
      this.exchange = Exchange.begin(conversation, head, query.capture(shown, size), refusal);
    }
    if (table?.role === 'own' && !this.exchange && transaction.isOpen)
      transaction.claimed.set(table.table);
    if (this.exchange) this.result = new Result(portal);
    else if (table) this.claim = new Claim(conversation, portal, sent, table);
  }

  /** It is a Query, which the server answers with no Sync or Flush. */
  get isSimple(): boolean {
    return this.type === FROM_CLIENT.query;
  }

  get faulted(): boolean {
    return Boolean(this.exchange?.answer);
  }

  async conclude(): Promise<void> {
    if (this.head && this.result) noteRowsAdded(this.head, this.result.rowCount);
    await this.exchange?.conclude(this.result?.capture() ?? null);
  }

  /** The server never came to this statement, because of an earlier `error`. */
  skip(error: PostgresMessage): void {
    this.result?.add(error);
    this.exchange?.release(this.result?.capture() ?? null);
  }

  /**
   * Makes the server fail for real, so that it aborts the transaction and skips to the next Sync
   * by its own rules. A COMMIT that fails ends its transaction, and a BEGIN that fails opens none.
   */
  standIn(): void {
    const { requests } = this.conversation;
    const undoes = this.exchange?.fate === 'deliver' ? 'opens' : 'closes';
    this.standingIn = true;
    this.rollingBack = this.query?.meaning.transaction === undoes;
    if (this.rollingBack) requests.send(encode(FROM_CLIENT.query, 'ROLLBACK\0'));
    // An Execute names its portal, then limits its rows in four bytes.
    const rowLimit = this.isSimple ? '' : '\0\0\0\0';
    requests.send(encode(this.type, `${STAND_IN}\0${rowLimit}`));
  }
}

export function answersStandIn({ body }: PostgresMessage): boolean {
  return body.includes(STAND_IN);
}
