// Bull's worker waits for an id to move from one list to another, and then fetches that job.
import { type DeliveredJob, type QueuedJob, VERDICTS } from '../../jobs/job';
import type { Receipt } from '../../jobs/open-jobs';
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

/** BullMQ's scripts have some of the same keys, and always a `meta` besides. */
const ownScript = (command: SentCommand): QueueScript | null =>
  scriptOf(command, (keys) =>
    keys.some((key) => key.endsWith(':meta'))
      ? undefined
      : (prefixBefore(keys, 'meta-paused', ['wait']) ?? prefixBefore(keys, 'stalled', ['active'])),
  );

export class Bull implements JobSystem {
  constructor(private readonly prefixes: Prefixes) {}

  keysShownBy(command: SentCommand): string[] | null {
    const [name, ...keys] = command.words;
    const awaited = name === 'BRPOPLPUSH' ? prefixBefore(keys, 'wait', ['active']) : undefined;
    return this.prefixes.keysShownBy(command, awaited ?? ownScript(command)?.prefix);
  }

  queued(commands: SentCommand[]): QueuedJob[] {
    return commands.flatMap((command): QueuedJob | [] => {
      const script = ownScript(command);
      if (!script?.uses('id')) return [];
      const { prefix, args } = script;
      const [, chosenId = '', name = '', data = '', , , delay, dueAt, , , , , debounceId] = args;
      const dueInMs = Number(delay) || 0;
      return {
        ...jobOf(prefix, name, data, chosenId),
        handover: debounceId ? 'fleeting' : 'pushed',
        dueInMs,
        hastening: dueInMs > 0 ? hastening(prefix, Number(dueAt), 'message') : undefined,
        once: chosenId !== '',
      };
    });
  }

  delivered(command: SentCommand, { value }: ValueReader): DeliveredJob | null {
    const script = ownScript(command);
    return script?.uses('active') ? jobIn(value, script.prefix) : null;
  }

  /** A failure is one transaction, which first saves the error. */
  receipt(commands: SentCommand[]): Receipt | null {
    const script = commands.map(ownScript).find((it) => it?.uses('active'));
    if (!script) return null;
    const { keys: names, args, uses } = script;
    if (uses('completed')) return { names, verdict: VERDICTS.done };
    if (uses('failed')) return { names, verdict: VERDICTS.failed };
    const dueAt = uses('delayed') ? Number(args[0]) / 4096 : 0;
    return { names, verdict: VERDICTS.retry, againInMs: Math.max(0, dueAt - Date.now()) || 0 };
  }

  /** As with BullMQ, in answer to the script that would complete it. */
  sources(command: SentCommand): string[] {
    const script = ownScript(command);
    return script?.uses('completed') && script.args[7] === '1' ? [script.prefix] : [];
  }
}
