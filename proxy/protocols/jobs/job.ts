// A job that a store keeps for a worker, and the calls that queue and deliver it.
import { createHash } from 'node:crypto';
import type { ProtocolName } from '../../../wire/call';
import type { QueueTerms } from '../../../wire/late-work';
import { deliveryOperation, queueingOperation } from '../../../wire/protocols/jobs';
import type { CallHead, Capture, ReplyCapture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';

const LONGEST_NAME = 200;

export interface Job {
  queue: string;
  /** Where the queue has jobs of several kinds. */
  name?: string;
  data: unknown;
  /** See `CallHead.ties`. */
  tie: string;
  /** The key that holds it, where its queue has no family of keys. */
  list?: string;
}

export interface QueuedJob extends Job, Omit<QueueTerms, 'queue'> {
  /** Its worker has failed at it, and puts it back. That makes no second job. */
  isRetry?: boolean;
}

export interface DeliveredJob extends Job {
  /** What a worker names when it asks for the next job of this queue. */
  source: string;
  /** What it names when it is done with this one. Absent where it never says so. */
  receipt?: string;
}

export interface DescribedCall {
  head: CallHead;
  request: Capture;
}

export function tieOf(...parts: (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part).update('\0');
  return hash.digest('hex').slice(0, 16);
}

/** `orders/fulfil` */
export function titleOf({ queue, name }: Pick<Job, 'queue' | 'name'>): string {
  const parts = name === queue ? [queue] : [queue, name];
  return clip(parts.filter(Boolean).join('/'), LONGEST_NAME);
}

export function queueing(
  protocol: ProtocolName,
  jobs: [QueuedJob, ...QueuedJob[]],
  size: number,
): DescribedCall {
  const [first] = jobs;
  const { handover, dueInMs, hastening, once } = first;
  const head: CallHead = {
    protocol,
    operation: first.isRetry
      ? `put back the job ${titleOf(first)}`
      : queueingOperation(titleOf(first)),
    write: true,
    enqueues: !first.isRetry,
    ties: jobs.map(({ tie }) => tie),
    queueing: { queue: titleOf(first), handover, dueInMs, hastening, once },
  };
  const data = jobs.length > 1 ? jobs.map((job) => job.data) : first.data;
  return { head, request: captureJson({ data }, size) };
}

export function delivery(protocol: ProtocolName, job: Job, size: number): DescribedCall {
  const operation = deliveryOperation(titleOf(job));
  return {
    head: { protocol, operation, write: false, delivery: true, ties: [job.tie] },
    request: captureJson({ data: job.data }, size),
  };
}

/** What a worker has made of a job, as the reply to its delivery. */
export const VERDICTS = {
  /** It never says. */
  taken: verdict('TAKEN', 'success'),
  done: verdict('DONE', 'success'),
  failed: verdict('FAILED', 'client-error'),
  retry: verdict('RETRY', 'server-error'),
};

function verdict(result: string, replyClass: ReplyCapture['class']): ReplyCapture {
  return { headers: [], body: '', size: 0, truncated: false, result, class: replyClass };
}

export function asData(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return clip(text);
  }
}

/** The source of a RegExp for the keys, or the tables, whose names begin so. */
export const keysLike = (start: string): string => `^${start.replace(/[^\w:-]/g, '\\$&')}`;
