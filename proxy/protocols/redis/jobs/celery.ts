// Celery on Redis, by way of Kombu: a task is JSON in a list, and a hash keeps those being worked on.
import { asData, type Job, tieOf, VERDICTS } from '../../jobs/job';
import { firstKey } from '../commands';
import { isPop, isPush, type JobSystem, popped } from './job-system';

/** Kombu names a list for each priority of a queue, with these two characters in between. */
const PRIORITY = '\x06\x16';
const DEFAULT_QUEUE = 'celery';
const OWN_KEY =
  /unacked(_index|_mutex)?$|_kombu\.binding\.|celery-task(set)?-meta-|celeryev|\.pidbox/;

interface Envelope {
  body?: unknown;
  headers?: { task?: unknown };
  properties?: { delivery_tag?: unknown };
}

export const celery: JobSystem = {
  keysShownBy(command) {
    const { words } = command;
    const key = firstKey(words) ?? '';
    const keys = isPop(command) ? words : [key];
    const isOwn = OWN_KEY.test(key) || keys.some((name) => name.includes(PRIORITY));
    return isOwn ? [OWN_KEY.source] : null;
  },

  queued: (commands) =>
    commands.filter(isPush).flatMap(({ words: [, list = ''], blobs: [, , item] }) => {
      const task = item && taskOf(list, item);
      return task ? { ...task, handover: 'pushed', list } : [];
    }),

  delivered(command, reply) {
    const taken = popped(command, reply);
    const task = taken && taskOf(taken.list, taken.item);
    return task && { ...task, source: taken.list };
  },

  receipt(commands) {
    const ack = commands.find(({ words }) => words[0] === 'HDEL' && words[1]?.endsWith('unacked'));
    return ack ? { names: ack.words.slice(2), verdict: VERDICTS.done } : null;
  },

  sources: (command) => (isPop(command) ? command.words : []),
};

function taskOf(list: string, item: Buffer): (Job & { receipt: string }) | null {
  if (!item.includes('"delivery_tag"')) return null;
  const { body, headers, properties } = Object(asData(item.toString())) as Envelope;
  const [name, receipt] = [headers?.task, properties?.delivery_tag];
  if (typeof name !== 'string' || typeof receipt !== 'string') return null;
  const [queue = ''] = list.split(PRIORITY);
  const data = asData(Buffer.from(String(body), 'base64').toString());
  // The body is the arguments, the keyword arguments, and what is to follow the task.
  const args = Array.isArray(data) ? data.slice(0, 2) : data;
  return {
    queue: queue === DEFAULT_QUEUE ? '' : queue,
    name,
    data: args,
    tie: tieOf(receipt),
    receipt,
  };
}
