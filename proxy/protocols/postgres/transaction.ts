import { randomUUID } from 'node:crypto';
import type { CallHead } from '../../recording/tap';
import type { Meaning } from '../sql/meaning';

/** What a session's statements say about the COMMIT that ends them. */
export class Transaction {
  /** Null outside a transaction, and in one whose statements were not all seen. */
  private done: 'reads' | 'writes' | null = null;
  private id = '';
  /** The table that it has taken jobs from. */
  private claimed?: string;

  get isOpen(): boolean {
    return this.done !== null;
  }

  /** The head of the session's next call. Committing nothing but reads is no write. */
  follow({ operation, write, transaction }: Meaning): CallHead {
    const endsTransaction = transaction === 'closes';
    const writes = write && !(endsTransaction && this.done === 'reads');
    if (transaction === 'opens' && !this.done) this.id = randomUUID();
    const id = this.done ? this.id : undefined;
    if (transaction === 'opens') this.done ??= 'reads';
    else if (endsTransaction) this.done = null;
    else if (write && this.done) this.done = 'writes';
    return { protocol: 'postgres', operation, write: writes, transaction: id, endsTransaction };
  }

  claims(table: string): void {
    if (this.isOpen) this.claimed = table;
  }

  /**
   * An ORM that has locked a job's row reads it again, marks it as taken, and commits. Any other
   * statement shows that the job's own work has begun.
   */
  settlesClaim({ operation, transaction }: Meaning): boolean {
    const [, table] = /^(?:select .*? from|update) (?:\S+\.)?"?([\w$]+)/i.exec(operation) ?? [];
    const { claimed } = this;
    if (table?.toLowerCase() !== claimed) this.claimed = undefined;
    return claimed !== undefined && (this.claimed !== undefined || transaction === 'closes');
  }

  /** A statement has passed unread, and may have written. */
  lose(): void {
    this.done = null;
    this.claimed = undefined;
  }
}
