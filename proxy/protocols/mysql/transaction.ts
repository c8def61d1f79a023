import { randomUUID } from 'node:crypto';
import type { CallHead } from '../../recording/tap';
import { ClaimedTable } from '../sql/claimed-table';
import type { Meaning } from '../sql/meaning';
import { rollsBack } from './errors';
import { AUTOCOMMIT, IN_TRANSACTION, type ReplyReader } from './reply';

/**
 * What a session's statements say about the COMMIT or ROLLBACK that ends them. Without autocommit
 * no statement opens a transaction, so the server's status says when there is one.
 */
export class MysqlTransaction {
  readonly claimed = new ClaimedTable();
  private done: 'nothing' | 'reads' | 'writes' = 'nothing';
  private status = AUTOCOMMIT;
  private id?: string;

  /** Whether the next statement is part of a transaction, and does not commit itself. */
  get isOpen(): boolean {
    return (this.status & (AUTOCOMMIT | IN_TRANSACTION)) !== AUTOCOMMIT;
  }

  /**
   * The head of the session's next call. Pools roll back whatever connection is returned to them,
   * and drivers commit their set-up, so ending a transaction is a call only if something is at stake.
   */
  follow({ operation, isCall, write, transaction }: Meaning): CallHead | null {
    if (!isCall) return null;
    if (this.isOpen) this.id ??= randomUUID();
    const head: CallHead = { protocol: 'mysql', operation, write, transaction: this.id };
    if (transaction !== 'closes') {
      if (this.done !== 'writes') this.done = write ? 'writes' : 'reads';
      return head;
    }
    const atStake = this.done === 'writes' || (this.done === 'reads' && write);
    return atStake
      ? { ...head, write: write && this.done === 'writes', endsTransaction: true }
      : null;
  }

  /** A statement has passed unread, and may have written. */
  lose(): void {
    this.done = 'writes';
  }

  answered({ status, error }: ReplyReader): void {
    this.status = status ?? this.status;
    if (error && rollsBack(error.code)) this.status &= ~IN_TRANSACTION;
    if (this.status & IN_TRANSACTION) return;
    this.done = 'nothing';
    this.id = undefined;
    this.claimed.set(undefined);
  }
}
