// BullMQ does everything in scripts, whose hashes change with each release. Their keys do not.
import { asData, type DeliveredJob, type QueuedJob, tieOf, VERDICTS } from '../../jobs/job';
import type { Receipt } from '../../jobs/open-jobs';
import { firstKey } from '../commands';
import type { ValueReader } from '../value';
import { messagePack } from '../../libraries';
import type { JobSystem, SentCommand } from './job-system';

const MARKER = /:marker$/;

interface Script {
  /** `bull:orders:` */
  prefix: string;
  keys: string[];
  args: string[];
  blobs: Buffer[];
  uses(key: string): boolean;
}

export class BullMq implements JobSystem {
  /** Of the queues that this connection has worked on. */
  private readonly prefixes = new Set<string>();

  owns(command: SentCommand): boolean {
    const script = scriptOf(command);
    if (script) this.prefixes.add(script.prefix);
    const [name] = command.words;
    const key = firstKey(command.words) ?? '';
    if (name === 'BZPOPMIN') return MARKER.test(key);
    // Its forerunner Bull has the same prefix, and other scripts.
    if (key.startsWith('bull:') && !name.startsWith('EVAL')) return true;
    return script !== null || [...this.prefixes].some((prefix) => key.startsWith(prefix));
  }

  queued(commands: SentCommand[]): QueuedJob[] {
    return commands.flatMap((command) => {
      const script = scriptOf(command);
      return (script?.uses('id') && added(script)) || [];
    });
  }

  /** `moveToActive` answers with a job's hash and id, and so may a script that finishes the last. */
  delivered(command: SentCommand, { value }: ValueReader): DeliveredJob | null {
    const script = scriptOf(command);
    const [hash, id] = Array.isArray(value) ? value : [];
    if (!script?.uses('active') || !Array.isArray(hash) || typeof id !== 'string') return null;
    const field = (name: string): string | undefined => {
      const at = hash.findIndex((item, index) => index % 2 === 0 && item === name);
      return at < 0 ? undefined : String(hash[at + 1]);
    };
    const [name, data] = [field('name'), field('data')];
    if (name === undefined || data === undefined) return null;
    const { prefix } = script;
    // BullMQ counts the ids that it makes itself, and refuses whole numbers for any other.
    const chosenId = /^\d+$/.test(id) ? '' : id;
    return { ...jobOf(prefix, name, data, chosenId), source: prefix, receipt: prefix + id };
  }

  receipt([command]: SentCommand[]): Receipt | null {
    const script = command && scriptOf(command);
    if (!script?.uses('active')) return null;
    const { keys: names, args, prefix } = script;
    if (args[4] === 'completed') return { names, verdict: VERDICTS.done };
    if (args[4] === 'failed') return { names, verdict: VERDICTS.failed };
    const isDelayed = script.uses('delayed') && names.includes(prefix + args[2]);
    return { names, verdict: VERDICTS.retry, againInMs: (isDelayed && Number(args[4])) || 0 };
  }

  /**
   * A job is repeated in answer to the `moveToFinished` that would complete it, which Redis then
   * never sees. The worker still holds the job's lock, and completes it the second time.
   */
  sources(command: SentCommand): string[] {
    const script = scriptOf(command);
    const fetchesNext = script?.args[4] === 'completed' && script.args[5] === '1';
    return fetchesNext ? [script.prefix] : [];
  }
}

function scriptOf({ words, blobs }: SentCommand): Script | null {
  if (!words[0].startsWith('EVAL')) return null;
  const firstArg = 3 + Number(words[2]);
  const keys = words.slice(3, firstArg);
  const prefix = keys.find((key) => key.endsWith(':meta'))?.slice(0, -'meta'.length);
  const uses = (key: string): boolean => keys.includes(prefix + key);
  if (prefix === undefined || !(uses('events') || uses('wait'))) return null;
  return { prefix, keys, args: words.slice(firstArg), blobs: blobs.slice(firstArg), uses };
}

/** Each script that adds a job takes `[prefix, id, name, ...]`, the data, and the options. */
function added({ prefix, args: [, data = ''], blobs }: Script): QueuedJob | null {
  const [head, options] = [unpacked(blobs[0]), unpacked(blobs[2])];
  if (!Array.isArray(head) || head[0] !== prefix) return null;
  const [, chosenId = '', name = ''] = head.map(String);
  const { delay, de: deduplication } = Object(options) as { delay?: number; de?: unknown };
  return {
    ...jobOf(prefix, name, data, chosenId),
    handover: deduplication ? 'fleeting' : 'pushed',
    dueInMs: Number(delay) || 0,
    once: chosenId !== '',
  };
}

function jobOf(
  prefix: string,
  name: string,
  data: string,
  chosenId: string,
): Omit<DeliveredJob, 'source'> {
  const queue = prefix.split(':').at(-2) ?? '';
  return { queue, name, data: asData(data), tie: tieOf(prefix, name, data, chosenId) };
}

function unpacked(bytes: Buffer | undefined): unknown {
  try {
    return bytes && messagePack().unpack(bytes);
  } catch {
    return undefined;
  }
}
