import { randomUUID } from 'node:crypto';
import type { CallHead } from '../../recording/tap';
import { ClaimedTable } from '../sql/claimed-table';
import type { Meaning } from '../sql/meaning';

/** What a session's statements say about the COMMIT that ends them. */
export class Transaction {
  readonly claimed = new ClaimedTable();
  /** Null outside a transaction, and in one whose statements were not all seen. */
  private done: 'reads' | 'writes' | null = null;
  private id = '';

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

  /** A statement has passed unread, and may have written. */
  lose(): void {
    this.done = null;
    this.claimed.set(undefined);
  }
}
