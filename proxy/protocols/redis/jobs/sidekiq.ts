// Sidekiq keeps a job as JSON: in a list while it waits, and in a sorted set until it is due.
import { asData, type Job, keysLike, type QueuedJob, tieOf } from '../../jobs/job';
import { firstKey } from '../commands';
import { isPop, isPush, type JobSystem, popped, type SentCommand } from './job-system';

const QUEUE = /^(.*:)?queue:[^:]+$/;
/** Its counters, its metrics, and the heartbeat of a process named `host:pid:nonce`. */
const OWN_KEY =
  /(^|:)(stat:(processed|failed)(:[\d-]+)?$|[jh]\|)|:\d+:[\da-f]{12}(:work(ers)?|-signals)?$/;
const PLAIN_NAMES = '(queues|processes|process_cleanup|schedule|retry|dead)$';
const PLAIN_KEY = new RegExp(`(^|:)${PLAIN_NAMES}`);
/** A job that has waited this long for its list is one that the scheduler is moving there. */
const MOVED_AFTER_S = 1;

/** Does what its scheduler does when the time has come. That one looks only every few seconds. */
const HASTEN = `
for _, job in ipairs(redis.call('ZRANGEBYSCORE', ARGV[1], ARGV[2], ARGV[2])) do
  if string.find(job, ARGV[3], 1, true) then
    redis.call('ZREM', ARGV[1], job)
    return redis.call('LPUSH', ARGV[4], job)
  end
end
return 0`;

interface Payload {
  jid: string;
  class: string;
  wrapped?: string;
  queue: string;
  args: unknown;
  created_at?: number;
  enqueued_at?: number;
}

export const sidekiq: JobSystem = {
  keysShownBy(command) {
    const [name, , ...rest] = command.words;
    const key = firstKey(command.words) ?? '';
    if (OWN_KEY.test(key)) return [OWN_KEY.source];
    if (payloadsIn(command).length > 0) {
      const namespace = key.replace(/(queue:)?[^:]+$/, '');
      return [OWN_KEY.source, keysLike(namespace) + PLAIN_NAMES, `${keysLike(key)}$`];
    }
    // Each push is announced so, before anything has shown that it is Sidekiq's.
    return name === 'SADD' && /(^|:)queues$/.test(key) && rest.length === 1 ? [] : null;
  },

  // Its scheduler loads a script when it first looks, which is many seconds after it has started.
  mayOwn: ({ words }) => words[0] === 'SCRIPT' || PLAIN_KEY.test(firstKey(words) ?? ''),

  queued: (commands) =>
    commands.flatMap((command) => {
      const [, key = '', score = ''] = command.words;
      return payloadsIn(command).flatMap((payload): QueuedJob | [] => {
        const job = jobOf(payload);
        if (isPush(command)) return isMoved(payload) ? [] : { ...job, handover: 'pushed' };
        if (key.endsWith('dead')) return [];
        const list = key.replace(/\w+$/, `queue:${payload.queue}`);
        const dueInMs = Math.max(0, Number(score) * 1000 - Date.now());
        const hastening = [HASTEN, key, score, payload.jid, list];
        return {
          ...job,
          list,
          handover: 'pushed',
          dueInMs,
          hastening,
          isRetry: key.endsWith('retry'),
        };
      });
    }),

  delivered(command, reply) {
    const taken = popped(command, reply);
    const payload = taken && QUEUE.test(taken.list) && payloadOf(taken.item);
    return payload ? { ...jobOf(payload), source: taken.list, list: taken.list } : null;
  },

  receipt: () => null,

  sources: (command) => (isPop(command) ? command.words : []),
};

function payloadsIn(command: SentCommand): Payload[] {
  const [name, key = ''] = command.words;
  const holdsJobs = isPush(command) ? QUEUE.test(key) : name === 'ZADD' && PLAIN_KEY.test(key);
  return holdsJobs ? command.blobs.slice(2).flatMap((item) => payloadOf(item) ?? []) : [];
}

function payloadOf(item: Buffer): Payload | null {
  const payload = item.includes('"jid"') ? (Object(asData(item.toString())) as Payload) : null;
  return typeof payload?.jid === 'string' && typeof payload.class === 'string' ? payload : null;
}

/** Since Sidekiq 8 its times are in milliseconds. */
function isMoved({ created_at: created = 0, enqueued_at: enqueued = created }: Payload): boolean {
  return enqueued - created > MOVED_AFTER_S * (created > 1e11 ? 1000 : 1);
}

/** Rails wraps each of its jobs in one class of Sidekiq's. */
function jobOf({ queue, wrapped, class: name, args, jid }: Payload): Job {
  return {
    queue: queue === 'default' ? '' : queue,
    name: wrapped ?? name,
    data: args,
    tie: tieOf(jid),
  };
}
