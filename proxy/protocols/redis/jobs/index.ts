import type { CallHead } from '../../../recording/tap';
import type { Conversation } from '../../ordered/conversation';
import {
  asData,
  type DeliveredJob,
  type DescribedCall,
  type Job,
  keysLike,
  queueing,
  tieOf,
} from '../../jobs/job';
import { deliverNotification, notifying } from '../../jobs/notification';
import { type Handout, OpenJobs } from '../../jobs/open-jobs';
import { mayBlock } from '../commands';
import type { ValueReader } from '../value';
import { Bull } from './bull';
import { BullMq } from './bullmq';
import { celery } from './celery';
import { isPop, isPush, type JobSystem, popped, type SentCommand } from './job-system';
import { rq } from './rq';
import { Prefixes } from './scripts';
import { sidekiq } from './sidekiq';
import {
  acknowledgesEntries,
  entriesHanded,
  streamSources,
  takesEntries,
  tieOfAdded,
} from './streams';

const PUBLISH = /^S?PUBLISH$/;
const MESSAGE = /^[ps]?message$/;
const KEYSPACE_EVENT = /^__key(space|event)@/;

export type Repeat = Handout & { bytes: Buffer };

/** What one connection's commands mean for the queues that are kept in Redis. */
export class RedisJobs {
  private known?: JobSystem[];
  /** It has been handed a job from a list, so each of its pops is a worker's. */
  private isWorker = false;

  constructor(private readonly conversation: Conversation) {}

  private get systems(): JobSystem[] {
    if (this.known) return this.known;
    const prefixes = this.conversation.link.tap.queuesAt('prefixes', () => new Prefixes());
    return (this.known = [new BullMq(prefixes), new Bull(prefixes), celery, rq, sidekiq]);
  }

  private get open(): OpenJobs | null {
    return OpenJobs.of(this.conversation.link.tap);
  }

  /** The call that a command or a transaction is. Null for polling and bookkeeping. */
  describe(commands: SentCommand[], call: DescribedCall): DescribedCall | null {
    const { open, systems } = this;
    const [first] = commands;
    if (!open || !first) return call;
    for (const receipt of systems.flatMap((system) => system.receipt(commands) ?? [])) {
      open.acknowledge(receipt);
    }
    const [job, ...more] = systems.flatMap((system) => system.queued(commands));
    const isOwned = commands.filter((command) => this.isOwned(command)).length > 0;
    if (job) this.noteList(job);
    if (job) return queueing('redis', [job, ...more], call.request.size);
    if (isOwned) return null;
    if (commands.every(({ words }) => acknowledgesEntries(words))) return null;
    // What a transaction takes from a stream is not followed, so that stays a call.
    if (takesEntries(first.words) && !call.head.operation.startsWith('EXEC')) return null;
    if (this.isWorker && isWaitingPop(first)) return null;
    const head = withMessages(plainHead(first, call.head), commands);
    const mayBeChore = systems.some((system) => system.mayOwn?.(first));
    return { ...call, head: mayBeChore ? { ...head, chore: true } : head };
  }

  /** A job that is to be delivered again in answer to this command, which Redis then never sees. */
  repeatFor(command: SentCommand): Repeat | undefined {
    const sources = [
      ...this.systems.flatMap((system) => system.sources(command)),
      ...streamSources(command.words),
    ];
    return sources.length > 0 ? this.open?.takeRepeat(sources) : undefined;
  }

  /** The reply to a command that is no call may hand over a job. */
  async noteReply(command: SentCommand, reply: ValueReader): Promise<void> {
    if (!this.open) return;
    if (takesEntries(command.words)) {
      const entries = entriesHanded(command.words, reply, this.bytesOf(reply));
      for (const [at, entry] of entries.entries()) await this.deliver(entry, at > 0);
      return;
    }
    const job = this.jobIn(command, reply);
    if (job) this.noteList(job);
    if (job) await this.deliver({ job, bytes: this.bytesOf(reply) });
  }

  async deliver(handout: Handout, batched = false): Promise<void> {
    await this.open?.deliver(this.conversation.link, 'redis', handout, batched);
  }

  async notePush({ value }: ValueReader): Promise<void> {
    if (!this.open || !Array.isArray(value) || !MESSAGE.test(String(value[0]))) return;
    const [channel = '', payload = ''] = value.slice(-2).map(String);
    const isChatter = this.isOwned({ words: ['PUBLISH', channel], blobs: [] });
    if (isChatter || KEYSPACE_EVENT.test(channel)) return;
    const tie = tieOf(channel, payload);
    await deliverNotification(this.conversation, 'redis', { channel, payload, tie });
  }

  private bytesOf({ size }: ValueReader): Buffer | null {
    const { replies } = this.conversation;
    return replies.withheld === size ? Buffer.from(replies.withheldBytes) : null;
  }

  private isOwned(command: SentCommand): boolean {
    const shown = this.systems.map((system) => system.keysShownBy(command));
    for (const pattern of shown.flat())
      if (pattern) this.conversation.link.tap.noteQueueRecords(pattern);
    return shown.some(Boolean);
  }

  private noteList({ list }: Job): void {
    if (list) this.conversation.link.tap.noteQueueRecords(`${keysLike(list)}$`);
  }

  private jobIn(command: SentCommand, reply: ValueReader): DeliveredJob | null {
    for (const system of this.systems) {
      const job = system.delivered(command, reply);
      if (job) return job;
    }
    const taken = this.isOwned(command) ? null : popped(command, reply);
    if (!taken) return null;
    this.isWorker ||= isWaitingPop(command);
    const { list, item } = taken;
    return {
      queue: list,
      list,
      data: asData(item.toString()),
      tie: tieOf(list, item),
      source: list,
    };
  }
}

const isWaitingPop = (command: SentCommand): boolean => isPop(command) && mayBlock(command.words);

function plainHead({ words }: SentCommand, head: CallHead): CallHead {
  const [name, key = '', payload = ''] = words;
  if (PUBLISH.test(name)) return notifying(head, { channel: key, tie: tieOf(key, payload) });
  return mayBlock(words) && !name.startsWith('WAIT') ? { ...head, chore: true } : head;
}

/** Any list or stream may be a queue, though only a worker that waits on it shows that it is one. */
function withMessages(head: CallHead, commands: SentCommand[]): CallHead {
  const adding = commands.filter((command) => isPush(command) || command.words[0] === 'XADD');
  const queue = adding[0]?.words[1];
  if (queue === undefined) return head;
  const ties = [...(head.ties ?? []), ...adding.flatMap(tiesOf)];
  return { ...head, ties, queueing: { queue, handover: 'fleeting' } };
}

function tiesOf({ words, blobs }: SentCommand): string[] {
  const [name, key = ''] = words;
  return name === 'XADD' ? [tieOfAdded(words)] : blobs.slice(2).map((item) => tieOf(key, item));
}
