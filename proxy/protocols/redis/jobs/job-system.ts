import type { DeliveredJob, QueuedJob } from '../../jobs/job';
import type { Receipt } from '../../jobs/open-jobs';
import type { RedisCommand } from '../commands';
import type { ValueReader } from '../value';

export interface SentCommand {
  words: RedisCommand;
  /** The same words as bytes, and more of each. */
  blobs: Buffer[];
}

/** How one library keeps its queues in Redis. `commands` are one command, or one transaction. */
export interface JobSystem {
  /**
   * Null unless the command is the library's own. What queues no job is then polling or bookkeeping.
   * Otherwise the keys that it shows to be the library's, each as the source of a RegExp.
   */
  keysShownBy(command: SentCommand): string[] | null;
  /** Whether the library sends this command, though an app might too, for a key of its own. */
  mayOwn?(command: SentCommand): boolean;
  queued(commands: SentCommand[]): QueuedJob[];
  delivered(command: SentCommand, reply: ValueReader): DeliveredJob | null;
  receipt(commands: SentCommand[]): Receipt | null;
  /** The sources of jobs that this command could be answered with. */
  sources(command: SentCommand): string[];
}

const POP = /^B?([LR]POP|RPOPLPUSH|LMOVE)$/;

export const isPush = ({ words: [name] }: SentCommand): boolean => /^[LR]PUSH$/.test(name);

export const isPop = ({ words: [name] }: SentCommand): boolean => POP.test(name);

/** The item that a pop took from a list. Only a pop of several lists names the list in its reply. */
export function popped(
  command: SentCommand,
  { value, type, blobs }: ValueReader,
): { list: string; item: Buffer } | null {
  if (!isPop(command) || (type !== '$' && type !== '*')) return null;
  const namesList = /^B[LR]POP$/.test(command.words[0]) && Array.isArray(value);
  const [list, item] = namesList ? [value[0], blobs[1]] : [command.words[1], blobs[0]];
  return typeof list === 'string' && item ? { list, item } : null;
}
