// RQ keeps each job in a hash, its id in a list, and the ids being worked on in a sorted set.
import { type QueuedJob, tieOf, VERDICTS } from '../../jobs/job';
import { firstKey } from '../commands';
import { isPop, isPush, type JobSystem, popped, type SentCommand } from './job-system';

const QUEUE = 'rq:queue:';
const SCHEDULED = 'rq:scheduled:';
const STARTED = 'rq:wip:';

export const rq: JobSystem = {
  keysShownBy: ({ words }) => (firstKey(words)?.startsWith('rq:') ? ['^rq:'] : null),

  queued: (commands) =>
    commands.flatMap((command): QueuedJob | [] => {
      const [name, key = '', ...rest] = command.words;
      const id = rest.at(-1) ?? '';
      const job = { queue: key.replace(/^rq:\w+:/, ''), ...describe(id, commands), tie: tieOf(id) };
      if (isPush(command) && key.startsWith(QUEUE)) return { ...job, handover: 'pushed' };
      // When its time has come, a scheduler queues it like any other.
      const isScheduled = name === 'ZADD' && key.startsWith(SCHEDULED);
      return isScheduled ? { ...job, tie: tieOf(SCHEDULED, id), handover: 'fleeting' } : [];
    }),

  delivered(command, reply) {
    const taken = popped(command, reply);
    if (!taken?.list.startsWith(QUEUE)) return null;
    const id = taken.item.toString();
    const queue = taken.list.slice(QUEUE.length);
    return { queue, data: id, tie: tieOf(id), source: taken.list, receipt: id };
  },

  receipt(commands) {
    const on = (verb: string, prefix: string): SentCommand | undefined =>
      commands.find(({ words }) => words[0] === verb && words[1]?.startsWith(prefix));
    // Since RQ 2, the id of the attempt follows that of the job.
    const names = on('ZREM', STARTED)?.words.flatMap((word) => [word, word.replace(/:.*/, '')]);
    return names
      ? { names, verdict: on('ZADD', 'rq:failed:') ? VERDICTS.failed : VERDICTS.done }
      : null;
  },

  sources: (command) => (isPop(command) ? command.words : []),
};

/** The transaction that queues a job also saves it, with a description such as `tasks.send(7)`. */
function describe(id: string, commands: SentCommand[]): Pick<QueuedJob, 'name' | 'data'> {
  const saved = commands.find(
    ({ words }) => words[1] === `rq:job:${id}` && words.includes('description'),
  )?.words;
  const description = saved?.[saved.indexOf('description') + 1];
  return { name: description?.match(/^([\w.]+)\(/)?.[1], data: description ?? null };
}
