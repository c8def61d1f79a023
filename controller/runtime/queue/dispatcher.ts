import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue } from 'bullmq';
import { HecklerError } from '../../../wire/errors';
import type { Established } from '../../analysis/interpret/reference';
import { referenceToShare } from '../../analysis/interpret/reference';
import { healthyDigest } from '../../analysis/outcome/outcome-id';
import { testOf } from '../../analysis/search/plan';
import { toMs } from '../../config/duration';
import { redactorFor } from '../../config/secrets';
import type { Finished } from '../../model/execution';
import { revisionOf } from '../../store/provenance';
import type { Context } from '../context';
import { byTest } from '../fleet/by-test';
import type { Executor } from '../executor';
import { awaitedLater } from '../fleet/executors';
import { type Assignment, COMMAND_TIMEOUT_MS, QueueConnection } from './connection';

const MOST_IN_FLIGHT = 64;
const POLL_MS = 50;
const KEPT = { age: 3600 };

/** Hands executions to `heckler worker` processes, wherever they are. */
export class Dispatcher {
  private readonly queue: Queue<Assignment, Finished | null>;
  private readonly ended = new AbortController();
  private watchdog?: NodeJS.Timeout;
  private staffedAt = 0;

  private constructor(
    private readonly connection: QueueConnection,
    private readonly context: Context,
  ) {
    // A client of BullMQ's own would go on reconnecting if it were closed during an outage.
    this.queue = new Queue(connection.queueName, { connection: connection.redis });
    // The watchdog reports an outage that lasts.
    this.queue.on('error', () => undefined);
  }

  static async open(url: string, context: Context): Promise<Dispatcher> {
    const revision = revisionOf(context.root, context.config);
    return new Dispatcher(
      await QueueConnection.open(url, { role: 'controller', revision, stacks: 0 }),
      context,
    );
  }

  /** One for each stack that the workers have, as they turn up, so that budgets still hold. */
  executors(learned: Established[]): Promise<Executor>[] {
    const text = `Handing executions to the workers on revision ${this.connection.self.revision}.`;
    this.context.emit({ type: 'step', text });
    this.staffedAt = performance.now();
    this.watchdog = setInterval(() => this.watch(), 200);
    const commonTo = byTest(learned, ({ reference, healthy }) => ({
      owner: this.connection.self.id,
      reference: referenceToShare(reference, redactorFor(this.context.config)),
      healthy: healthyDigest(healthy.execution),
    }));
    const slot = async (index: number): Promise<Executor> => {
      while (this.stacks() <= index) await this.pause(200);
      return (plan, terms) => this.execute({ ...commonTo(testOf(plan)), plan, terms });
    };
    return Array.from({ length: MOST_IN_FLIGHT }, (_, index) => awaitedLater(slot(index)));
  }

  async close(): Promise<void> {
    clearInterval(this.watchdog);
    this.ended.abort();
    await this.queue.close().catch(() => undefined);
    await this.connection.close();
  }

  private async execute(assignment: Assignment): Promise<Finished> {
    const jobId = `job-${crypto.randomUUID()}`;
    for (; ; await this.pause(POLL_MS)) {
      const job = await this.fetch(jobId, assignment);
      if (job?.finishedOn === undefined) continue;
      await job.remove().catch(() => undefined);
      if (job.returnvalue) return job.returnvalue;
      // A worker that had not yet seen this controller on the roll has dropped it.
      if (!job.failedReason) continue;
      throw new HecklerError(
        'worker-failed',
        `No worker could run an execution: ${job.failedReason}`,
        "See the workers' output, then run the same command to go on.",
      );
    }
  }

  /** Adds the job if Redis has not got it, whether not yet or no longer. Nothing during an outage. */
  private async fetch(
    jobId: string,
    assignment: Assignment,
  ): Promise<Job<Assignment, Finished | null> | undefined> {
    const options = { jobId, attempts: 3, removeOnComplete: KEPT, removeOnFail: KEPT };
    const attempt = this.queue
      .getJob(jobId)
      .then((job) => job ?? this.queue.add('execution', assignment, options));
    return Promise.race([
      attempt.catch(() => undefined),
      sleep(COMMAND_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }

  private async pause(ms: number): Promise<void> {
    await sleep(ms);
    this.context.signal.throwIfAborted();
    this.ended.signal.throwIfAborted();
  }

  private stacks(): number {
    return this.connection.present('worker', 'same').reduce((sum, { stacks }) => sum + stacks, 0);
  }

  private watch(): void {
    const { answeredAt, self } = this.connection;
    if (this.stacks() > 0) this.staffedAt = Math.max(this.staffedAt, answeredAt);
    const { startTimeout } = this.context.config;
    if (performance.now() - this.staffedAt < toMs(startTimeout)) return;
    if (performance.now() - answeredAt > Math.min(COMMAND_TIMEOUT_MS, toMs(startTimeout) / 2)) {
      const next = 'Bring it back, and run the same command to go on.';
      const message = `The queue's Redis has stopped answering.`;
      return this.ended.abort(new HecklerError('no-queue', message, next));
    }
    const others = [
      ...new Set(this.connection.present('worker', 'other').map(({ revision }) => revision)),
    ];
    const refusals =
      others.length > 0
        ? ` Workers on other revisions refuse its executions: ${others.join(', ')}.`
        : '';
    this.ended.abort(
      new HecklerError(
        'no-workers',
        `No worker on revision ${self.revision} has been seen on the queue for ${startTimeout}.${refusals}`,
        'Start `heckler worker` in a checkout of this revision, and run the same command to go on.',
      ),
    );
  }
}
