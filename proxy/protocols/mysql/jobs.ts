import type { JobTable } from '../../../wire/late-work';
import { OpenJobs } from '../jobs/open-jobs';
import type { Conversation } from '../ordered/conversation';
import { jobInRow, type SentStatement, sourceOf } from '../sql/jobs';
import { encodePacket, type Packet } from './packets';

/** A worker's statement that asks for jobs. Each row of its reply is a delivery. */
export class MysqlClaim {
  private rows = 0;

  constructor(
    private readonly conversation: Conversation,
    private readonly statement: SentStatement,
    private readonly table: JobTable,
  ) {}

  /** Resolves once the row, which `replies` withholds, may go on to the worker. */
  async seeRow({ body, length }: Packet, row: object): Promise<void> {
    const { link } = this.conversation;
    const job = jobInRow(this.table, row, this.statement);
    const bytes = body.length === length ? Buffer.from(body) : null;
    await OpenJobs.of(link.tap)?.deliverRow(link, 'mysql', { job, bytes }, this.rows++ > 0);
  }

  /** A reply with no row can carry a job that is due a second time. Its last packet is withheld. */
  async seeEnd({ body, sequence }: Packet): Promise<void> {
    const { link, replies } = this.conversation;
    const jobs = OpenJobs.of(link.tap);
    const repeat = this.rows === 0 ? jobs?.takeRepeat([sourceOf(this.statement)]) : undefined;
    if (!repeat) return;
    await jobs?.deliver(link, 'mysql', repeat);
    replies.take();
    replies.send(encodePacket(repeat.bytes, sequence));
    replies.send(encodePacket(body, sequence + 1));
  }
}
