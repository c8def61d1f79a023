import type { JobTable } from '../../../wire/late-work';
import type { CallHead } from '../../recording/tap';
import type { Meaning } from './meaning';

const TABLE_USED = /^(?:select .*? from|update) (?:\S+\.)?["`]?([\w$]+)/i;

/** The table that a session's open transaction has taken jobs from. */
export class ClaimedTable {
  private table?: string;

  set(table: string | undefined): void {
    this.table = table;
  }

  /**
   * An ORM that has locked a job's row reads it again, marks it as taken, and commits. Any other
   * statement shows that the job's own work has begun.
   */
  private isSettledBy({ operation, transaction }: Meaning): boolean {
    const claimed = this.table;
    if (TABLE_USED.exec(operation)?.[1]?.toLowerCase() !== claimed) this.table = undefined;
    return claimed !== undefined && (this.table !== undefined || transaction === 'closes');
  }

  /** A request may read or lock the same rows, so most polls are known only by who makes them. */
  isWorkers(meaning: Meaning, { enqueues }: CallHead, asked?: JobTable): boolean {
    return asked ? asked.manner === 'skips' : this.isSettledBy(meaning) && !enqueues;
  }
}
