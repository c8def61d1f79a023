import { type DeliveredJob, type QueuedJob, VERDICTS } from '../../jobs/job';
import type { Receipt } from '../../jobs/open-jobs';
import { messagePack } from '../../libraries';
import type { ValueReader } from '../value';
import type { JobSystem, SentCommand } from './job-system';
import {
  hastening,
  jobIn,
  jobOf,
  prefixBefore,
  type Prefixes,
  type QueueScript,
  scriptOf,
} from './scripts';

const ownScript = (command: SentCommand): QueueScript | null =>
  scriptOf(command, (keys) => prefixBefore(keys, 'meta', ['events', 'wait']));

export class BullMq implements JobSystem {
  constructor(private readonly prefixes: Prefixes) {}

  keysShownBy(command: SentCommand): string[] | null {
    const [name, key = '', field] = command.words;
    const isOwn =
      (name === 'BZPOPMIN' && key.endsWith(':marker')) ||
      (key.endsWith(':meta') && field === 'opts.maxLenEvents');
    const shown = isOwn ? key.replace(/\w+$/, '') : ownScript(command)?.prefix;
    return this.prefixes.keysShownBy(command, shown);
  }

  queued(commands: SentCommand[]): QueuedJob[] {
    return commands.flatMap((command) => {
      const script = ownScript(command);
      return (script?.uses('id') && added(script)) || [];
    });
  }

  /** `moveToActive` answers with a job, and so may a script that finishes the last. */
  delivered(command: SentCommand, { value }: ValueReader): DeliveredJob | null {
    const script = ownScript(command);
    return script?.uses('active') ? jobIn(value, script.prefix) : null;
  }

  receipt([command]: SentCommand[]): Receipt | null {
    const script = command && ownScript(command);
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
    const script = ownScript(command);
    const fetchesNext = script?.args[4] === 'completed' && script.args[5] === '1';
    return fetchesNext ? [script.prefix] : [];
  }
}

/** Each script that adds a job takes `[prefix, id, name, time, ...]`, the data, and the options. */
function added({ prefix, args: [, data = ''], blobs }: QueueScript): QueuedJob | null {
  const [head, options] = [unpacked(blobs[0]), unpacked(blobs[2])];
  if (!Array.isArray(head) || head[0] !== prefix) return null;
  const [, chosenId = '', name = '', time] = head.map(String);
  const { delay, de: deduplication } = Object(options) as { delay?: number; de?: unknown };
  const dueInMs = Number(delay) || 0;
  return {
    ...jobOf(prefix, name, data, chosenId),
    handover: deduplication ? 'fleeting' : 'pushed',
    dueInMs,
    hastening: dueInMs > 0 ? hastening(prefix, Number(time) + dueInMs, 'marker') : undefined,
    once: chosenId !== '',
  };
}

function unpacked(bytes: Buffer | undefined): unknown {
  try {
    return bytes && messagePack().unpack(bytes);
  } catch {
    return undefined;
  }
}
