// A table of jobs, and LISTEN.
import type { JobTable } from '../../../wire/late-work';
import type { CallHead, Tap } from '../../recording/tap';
import { tieOf } from '../jobs/job';
import { deliverNotification, notifying } from '../jobs/notification';
import { OpenJobs } from '../jobs/open-jobs';
import type { Conversation } from '../ordered/conversation';
import { jobInRow, type SentStatement, sourceOf, withJobTables } from '../sql/jobs';
import { RowSample } from '../sql/values';
import { FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage } from './messages';
import type { Portal } from './prepared';
import { showValues } from './query';

const NOTIFY = /\bnotify\s+"?([\w$]+)|\bpg_notify\s*\(\s*(?:'([^']*)'|\$(\d+))/i;
const ONLY_NOTIFIES = /^select pg_notify ?\([^()]*\)$/i;
const NO_ROWS = / 0$/;

/** The head of a statement's call, with what it means for queues. */
export function withQueueing(
  head: CallHead,
  statement: SentStatement,
  tap: Tap,
  awaitsCommit: boolean,
): CallHead {
  const ofTable = withJobTables(head, statement, tap);
  if (ofTable) return { ...ofTable, awaitsCommit };
  const channel = channelNotified(statement);
  if (!channel) return head;
  const named = ONLY_NOTIFIES.test(head.operation)
    ? { ...head, operation: `NOTIFY ${channel}` }
    : head;
  return { ...notifying(named, { channel, tie: tieOf(channel) }), awaitsCommit };
}

function channelNotified({ sql, parameters }: SentStatement): string | undefined {
  const [, word, literal, number] = NOTIFY.exec(sql) ?? [];
  return (word ?? literal ?? parameters[Number(number) - 1])?.toLowerCase();
}

/** A worker's statement that asks for jobs. Each row of its reply is a delivery. */
export class Claim {
  private rows = 0;

  constructor(
    private readonly conversation: Conversation,
    private readonly portal: Portal,
    private readonly statement: SentStatement,
    private readonly table: JobTable,
  ) {}

  /** Resolves once the message, which `replies` withholds, may go on to the worker. */
  async see({ type, body, rest }: PostgresMessage): Promise<void> {
    const { link, replies } = this.conversation;
    const jobs = OpenJobs.of(link.tap);
    if (type === FROM_SERVER.dataRow) {
      const job = jobInRow(this.table, this.rowOf(body), this.statement);
      const bytes = rest === 0 ? Buffer.from(replies.withheldBytes) : null;
      return jobs?.deliverRow(link, 'postgres', { job, bytes }, this.rows++ > 0);
    }
    const tag = type === FROM_SERVER.commandComplete ? new FieldReader(body).string() : '';
    const repeat = NO_ROWS.test(tag) ? jobs?.takeRepeat([sourceOf(this.statement)]) : undefined;
    if (!repeat) return;
    await jobs?.deliver(link, 'postgres', repeat);
    replies.take();
    replies.send(repeat.bytes);
    replies.send(encode(type, `${tag.replace(NO_ROWS, ' 1')}\0`));
  }

  private rowOf(body: Buffer): object {
    const { query, resultFormats = [] } = this.portal;
    const fields = new FieldReader(body);
    const values = fields.list(() => fields.value());
    const sample = new RowSample();
    sample.add(query.columns, showValues(values, query.columnTypes, resultFormats));
    return sample.rows[0] ?? {};
  }
}

/** `isIdle`: whether the connection is between two replies, where a message can be put in. */
export async function seeNotification(
  conversation: Conversation,
  { body }: PostgresMessage,
  isIdle: () => boolean,
): Promise<void> {
  const { link, replies } = conversation;
  const jobs = OpenJobs.of(link.tap);
  if (!jobs) return;
  const fields = new FieldReader(body);
  fields.int(4);
  const [channel, payload] = [fields.string(), fields.string()];
  const bytes = Buffer.from(replies.withheldBytes);
  jobs.wake = () => isIdle() && replies.send(bytes);
  const tie = tieOf(channel.toLowerCase());
  await deliverNotification(conversation, 'postgres', { channel, payload, tie });
}
