import type { Exchange } from '../ordered/exchange';
import { RedisRequest } from './evidence';
import type { SentCommand } from './jobs/job-system';

/**
 * The commands from MULTI to EXEC. They do nothing until EXEC, so together they are one call. How
 * the client sends them decides what else can go wrong:
 *
 *     in one batch   the replies come back together, so they are lost together
 *     step by step   the connection can be cut between any two
 */
export class RedisTransaction {
  readonly request = new RedisRequest();
  /** The first of them, for telling whether they queue a job. */
  readonly commands: SentCommand[] = [];
  /** Each command so far has waited for the reply to the one before. */
  stepwise = true;
  private replies: 'awaited' | 'passing' | 'lost' = 'awaited';

  /** With the exchange of its EXEC, whose fault may be to lose the reply. */
  executedBy({ fate, answer }: Exchange): void {
    const losesReply = fate === 'deliver' && (answer?.type === 'cut' || answer?.type === 'silence');
    if (losesReply && this.replies === 'awaited') this.replies = 'lost';
  }

  /** Notes a reply to MULTI or to a queued command, and says whether the client gets it. */
  passesReply(): boolean {
    if (this.replies === 'awaited') this.replies = 'passing';
    return this.replies === 'passing';
  }
}
