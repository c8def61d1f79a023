// A table of jobs, and LISTEN. The healthy runs have taught which tables those are.
import { queueingOperation } from '../../../wire/protocols/jobs';
import { JOB_TABLE, SQL_STATEMENTS, tableClaimed } from '../../../wire/protocols/sql';
import type { CallHead } from '../../recording/tap';
import { tieOf } from '../jobs/job';
import { deliverNotification, notifying } from '../jobs/notification';
import { OpenJobs } from '../jobs/open-jobs';
import type { Conversation } from '../ordered/conversation';
import { RowSample, type ShownValue } from '../sql/values';
import { FROM_SERVER } from './message-types';
import { encode, FieldReader, type PostgresMessage } from './messages';
import type { Portal } from './prepared';
import { showValues } from './query';

const NOTIFY = /\bnotify\s+"?([\w$]+)|\bpg_notify\s*\(\s*(?:'([^']*)'|\$(\d+))/i;
const ONLY_NOTIFIES = /^select pg_notify ?\([^()]*\)$/i;
const NO_ROWS = / 0$/;
/** As a queue's name is, and no time or id. */
const NAME = /^[a-z_]\D*(\d{1,2}\D*)?$/i;
/** They may hold a lock that is new in each poll. */
const ASSIGNMENTS = /\bset\b[^]*?(?=\b(where|from)\b)/gi;

/** The rows of a table share one tie. Their values and their order tell them apart. */
const tieOfTable = (table: string): string => `table ${table}`;

interface Context {
  sql: string;
  parameters: ShownValue[];
  jobTables: string[];
  inTransaction: boolean;
}

/** The head of a statement's call, with what it means for queues. */
export function withQueueing(head: CallHead, context: Context): CallHead {
  const { operation } = head;
  const { jobTables, inTransaction: awaitsCommit } = context;
  const isJobTable = (name = ''): boolean => jobTables.includes(name.toLowerCase());
  const table = SQL_STATEMENTS.tablesWritten(operation).find(isJobTable)?.toLowerCase();
  if (isJobTable(tableClaimed(operation))) return { ...head, chore: true };
  if (table === undefined) {
    const channel = channelNotified(context);
    if (!channel) return head;
    const named = ONLY_NOTIFIES.test(operation)
      ? { ...head, operation: `NOTIFY ${channel}` }
      : head;
    return { ...notifying(named, { channel, tie: tieOf(channel) }), awaitsCommit };
  }
  // In a table of orders or of mails, the worker's update is the work itself.
  if (!/^insert\b/i.test(operation)) return { ...head, chore: JOB_TABLE.test(table) };
  // With ON CONFLICT or a SELECT, it may add no row at all.
  const handover = /\b(on conflict|select)\b/i.test(operation) ? 'perhaps-polled' : 'polled';
  return {
    ...head,
    operation: `${queueingOperation(table)} (INSERT INTO ${table})`,
    enqueues: true,
    ties: [tieOfTable(table)],
    queueing: { queue: table, handover },
    awaitsCommit,
  };
}

function channelNotified({ sql, parameters }: Context): string | undefined {
  const [, word, literal, number] = NOTIFY.exec(sql) ?? [];
  return (word ?? literal ?? parameters[Number(number) - 1])?.toLowerCase();
}

export function claimOf(
  conversation: Conversation,
  portal: Portal,
  jobTables: string[],
): Claim | undefined {
  const table = jobTables.length > 0 ? tableClaimed(portal.query.meaning.operation) : undefined;
  return table && jobTables.includes(table) ? new Claim(conversation, portal, table) : undefined;
}

/** A worker's statement that asks for jobs. Each row of its reply is a delivery. */
export class Claim {
  private rows = 0;

  constructor(
    private readonly conversation: Conversation,
    private readonly portal: Portal,
    private readonly table: string,
  ) {}

  /** A request that lists jobs may run a plain SELECT too. */
  get isOnlyForWorkers(): boolean {
    return this.portal.query.meaning.write || /\bfor update\b/i.test(this.portal.query.sql);
  }

  /** Resolves once the message, which `replies` withholds, may go on to the worker. */
  async see({ type, body, rest }: PostgresMessage): Promise<void> {
    const { link, replies } = this.conversation;
    const jobs = OpenJobs.of(link.tap);
    if (type === FROM_SERVER.dataRow) {
      const job = {
        queue: this.table,
        data: this.rowOf(body),
        tie: tieOfTable(this.table),
        source: this.source,
      };
      const bytes = rest === 0 ? Buffer.from(replies.withheldBytes) : null;
      return jobs?.deliver(link, 'postgres', { job, bytes }, this.rows++ > 0);
    }
    const tag = type === FROM_SERVER.commandComplete ? new FieldReader(body).string() : '';
    const repeat = NO_ROWS.test(tag) ? jobs?.takeRepeat([this.source]) : undefined;
    if (!repeat) return;
    await jobs?.deliver(link, 'postgres', repeat);
    replies.take();
    replies.send(repeat.bytes);
    replies.send(encode(type, `${tag.replace(NO_ROWS, ' 1')}\0`));
  }

  /** One statement may poll several queues in one table. Only its values say which. */
  private get source(): string {
    const { query, parameters, parameterFormats = [] } = this.portal;
    const values = showValues(parameters, query.parameterTypes, parameterFormats);
    const words = query.sql
      .replace(ASSIGNMENTS, ' ')
      .replace(/\$(\d+)/g, (_, number: string) => ` ${values[Number(number) - 1]} `)
      .split(/[^\w.:-]+/);
    return [...new Set(words.filter((word) => NAME.test(word)))].sort().join(' ');
  }

  private rowOf(body: Buffer): unknown {
    const { query, resultFormats = [] } = this.portal;
    const fields = new FieldReader(body);
    const values = fields.list(() => fields.value());
    const sample = new RowSample();
    sample.add(query.columns, showValues(values, query.columnTypes, resultFormats));
    return sample.rows[0];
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
