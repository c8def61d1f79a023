// What BullMQ and its forerunner Bull share. Both do everything in scripts, whose hashes change with
// each release. Their keys do not.
import type { BrokerQueues, QueuedMessages } from '../../../recording/tap';
import { asData, type DeliveredJob, keysLike, tieOf } from '../../jobs/job';
import { firstKey } from '../commands';
import type { RedisValue } from '../value';
import type { SentCommand } from './job-system';

export interface QueueScript {
  /** `bull:orders:` */
  prefix: string;
  keys: string[];
  args: string[];
  blobs: Buffer[];
  uses(key: string): boolean;
}

/** `prefixIn` gives nothing for the keys of any other script. */
export function scriptOf(
  { words, blobs }: SentCommand,
  prefixIn: (keys: string[]) => string | undefined,
): QueueScript | null {
  if (!words[0].startsWith('EVAL')) return null;
  const firstArg = 3 + Number(words[2]);
  const keys = words.slice(3, firstArg);
  const prefix = prefixIn(keys);
  if (prefix === undefined) return null;
  const uses = (key: string): boolean => keys.includes(prefix + key);
  return { prefix, keys, args: words.slice(firstArg), blobs: blobs.slice(firstArg), uses };
}

/** What stands before `name` in one of the keys, and before one of the `others` in another. */
export function prefixBefore(keys: string[], name: string, others: string[]): string | undefined {
  const prefix = keys.find((key) => key.endsWith(`:${name}`))?.slice(0, -name.length);
  return others.some((other) => keys.includes(`${prefix}${other}`)) ? prefix : undefined;
}

/** The prefixes of the queues that a service has worked on, on any of its connections. */
export class Prefixes implements BrokerQueues {
  private readonly known = new Set<string>();

  /** See `JobSystem.keysShownBy`. `shown` is a prefix that the command itself proves. */
  keysShownBy({ words }: SentCommand, shown: string | undefined): string[] | null {
    if (shown !== undefined) this.known.add(shown);
    const key = firstKey(words) ?? '';
    const prefix = shown ?? [...this.known].find((it) => key.startsWith(it));
    if (prefix !== undefined) return [keysLike(prefix)];
    // A client writes its queue's settings, or listens to it, before it runs any script.
    return key.startsWith('bull:') && !words[0].startsWith('EVAL') ? [] : null;
  }

  /** Its jobs are counted as they pass. */
  async count(): Promise<QueuedMessages[]> {
    return [];
  }
}

/** A script that takes a job answers with its hash and its id. */
export function jobIn(reply: RedisValue, prefix: string): DeliveredJob | null {
  const [hash, id] = Array.isArray(reply) ? reply : [];
  if (!Array.isArray(hash) || typeof id !== 'string') return null;
  const field = (name: string): string | undefined => {
    const at = hash.findIndex((item, index) => index % 2 === 0 && item === name);
    return at < 0 ? undefined : String(hash[at + 1]);
  };
  const [name, data] = [field('name'), field('data')];
  if (name === undefined || data === undefined) return null;
  return { ...jobOf(prefix, name, data, id), source: prefix, receipt: prefix + id };
}

export function jobOf(
  prefix: string,
  name: string,
  data: string,
  id: string,
): Omit<DeliveredJob, 'source'> {
  const queue = prefix.split(':').at(-2)?.replace(/[{}]/g, '') ?? '';
  // The ids that the queue makes itself are whole numbers, which its sender cannot know.
  const tie = tieOf(prefix, name, data, /^\d+$/.test(id) ? '' : id);
  return { queue, name: name === '__default__' ? undefined : name, data: asData(data), tie };
}

/** A delayed job's score is its time in milliseconds, times 4096. Each queue wakes in its own way. */
const HASTEN = `
local prefix, due, now = ARGV[1], tonumber(ARGV[2]), redis.call('TIME')[1] * 1000 - 1000
local ids = redis.call('ZRANGEBYSCORE', prefix .. 'delayed', due * 4096, due * 4096 + 4095)
for _, id in ipairs(ids) do redis.call('ZADD', prefix .. 'delayed', now * 4096, id) end
if #ids == 0 then return 0 end
if ARGV[3] == 'marker' then redis.call('ZADD', prefix .. 'marker', 0, '0')
else redis.call('PUBLISH', prefix .. 'delayed', now) end
return #ids`;

export function hastening(prefix: string, dueAt: number, wakes: 'marker' | 'message'): string[] {
  return [HASTEN, prefix, String(dueAt), wakes];
}
