import type { Conversation } from '../../ordered/conversation';
import { asData, type DeliveredJob, type DescribedCall, queueing, tieOf } from '../../jobs/job';
import { deliverNotification, notifying } from '../../jobs/notification';
import { type Handout, OpenJobs } from '../../jobs/open-jobs';
import { mayBlock } from '../commands';
import type { ValueReader } from '../value';
import { BullMq } from './bullmq';
import { celery } from './celery';
import { isPop, isPush, type JobSystem, popped, type SentCommand } from './job-system';
import { rq } from './rq';
import { consumesStream, entriesHanded, streamSources, tieOfAdded } from './streams';

const PUBLISH = /^S?PUBLISH$/;
const MESSAGE = /^[ps]?message$/;
const KEYSPACE_EVENT = /^__key(space|event)@/;

export type Repeat = Handout & { bytes: Buffer };

/** What one connection's commands mean for the queues that are kept in Redis. */
export class RedisJobs {
  private readonly systems: JobSystem[] = [new BullMq(), celery, rq];
  /** It has been handed a job from a list, so each of its pops is a worker's. */
  private isWorker = false;

  constructor(private readonly conversation: Conversation) {}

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
    if (job) return queueing('redis', [job, ...more], call.request.size);
    if (commands.some((command) => this.isOwned(command))) return null;
    if (commands.every(({ words }) => consumesStream(words))) return null;
    if (this.isWorker && isWaitingPop(first)) return null;
    return { ...call, head: plainHead(first, call.head) };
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
    if (consumesStream(command.words)) {
      const entries = entriesHanded(command.words, reply, this.bytesOf(reply));
      for (const entry of entries) await this.deliver(entry);
      return;
    }
    const job = this.jobIn(command, reply);
    if (job) await this.deliver({ job, bytes: this.bytesOf(reply) });
  }

  async deliver(handout: Handout): Promise<void> {
    await this.open?.deliver(this.conversation.link, 'redis', handout);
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
    return this.systems.some((system) => system.owns(command));
  }

  private jobIn(command: SentCommand, reply: ValueReader): DeliveredJob | null {
    for (const system of this.systems) {
      const job = system.delivered(command, reply);
      if (job) return job;
    }
    const taken = isWaitingPop(command) && !this.isOwned(command) ? popped(command, reply) : null;
    if (!taken) return null;
    this.isWorker = true;
    const { list, item } = taken;
    return { queue: list, data: asData(item.toString()), tie: tieOf(list, item), source: list };
  }
}

const isWaitingPop = (command: SentCommand): boolean => isPop(command) && mayBlock(command.words);

/** Any list or stream may be a queue, though only a worker that waits on it shows that it is one. */
function plainHead(command: SentCommand, head: DescribedCall['head']): DescribedCall['head'] {
  const { words, blobs } = command;
  const [name, key = '', payload = ''] = words;
  if (PUBLISH.test(name)) return notifying(head, { channel: key, tie: tieOf(key, payload) });
  if (mayBlock(words) && !name.startsWith('WAIT')) return { ...head, chore: true };
  const terms = { queue: key, handover: 'fleeting' } as const;
  if (name === 'XADD') return { ...head, ties: [tieOfAdded(words)], queueing: terms };
  if (!isPush(command)) return head;
  return { ...head, ties: blobs.slice(2).map((item) => tieOf(key, item)), queueing: terms };
}
