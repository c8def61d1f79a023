import { randomUUID } from 'node:crypto';
import type { Arming } from '../../../wire/arming';
import type { Bus, Status } from '../../../wire/bus';
import type { QueueName } from '../../../wire/queue-count';

/** How long a sidecar may take to answer, and how often the question is repeated meanwhile. */
const ANSWER_LIMIT_MS = 8000;
const REPEAT_MS = 500;
/** Too short for a sidecar to have been started again. */
const FRESH_MS = 100;

/** A sidecar or the bus did not answer. */
export class Silence extends Error {}

type Ask =
  | { type: 'arm'; arming: Arming }
  | { type: 'poll' }
  | { type: 'disarm' }
  | { type: 'killed'; sidecar: string }
  | { type: 'queues'; empty: QueueName[] };

/** A round is one order to every sidecar, and the status with which each of them answers. */
export class Rounds {
  private readonly open = new Map<string, (status: Status) => void>();
  private latest?: { statuses: Status[]; at: number };

  constructor(
    private readonly bus: Bus,
    private readonly sidecars: string[],
    private readonly signal: AbortSignal,
  ) {}

  /** The answers to a round that has only just ended, which can spare another. */
  get justAnswered(): Status[] | undefined {
    const { latest } = this;
    return latest && performance.now() - latest.at < FRESH_MS ? latest.statuses : undefined;
  }

  receive(status: Status): void {
    this.open.get(status.round)?.(status);
  }

  /** Resolves once all have answered. Rejects on abort, or with `Silence`. */
  ask(order: Ask): Promise<Status[]> {
    const round = randomUUID();
    const answers = new Map<string, Status>();
    const send = (): void => this.bus.publish('orders', { ...order, round });

    return new Promise((resolve, reject) => {
      const end = (error?: unknown): void => {
        clearTimeout(limit);
        clearInterval(repetition);
        this.open.delete(round);
        this.signal.removeEventListener('abort', abort);
        const statuses = [...answers.values()];
        this.latest = error ? undefined : { statuses, at: performance.now() };
        if (error) reject(error);
        else resolve(statuses);
      };
      const abort = (): void => end(this.signal.reason);
      const limit = setTimeout(() => end(this.silenceBeside(answers)), ANSWER_LIMIT_MS);
      // Only a poll is safe to repeat. It is repeated, because a sidecar may still be joining the bus.
      const repetition = order.type === 'poll' ? setInterval(send, REPEAT_MS) : undefined;

      this.open.set(round, (status) => {
        if (this.sidecars.includes(status.sidecar)) answers.set(status.sidecar, status);
        if (answers.size === this.sidecars.length) end();
      });
      this.signal.addEventListener('abort', abort);
      send();
      if (this.signal.aborted) abort();
      else if (this.sidecars.length === 0) end();
    });
  }

  private silenceBeside(answers: Map<string, Status>): Silence {
    if (answers.size === 0) return new Silence('No sidecar answered on the bus.');
    const silent = this.sidecars.filter((sidecar) => !answers.has(sidecar));
    return new Silence(`The sidecar of ${silent.join(', ')} did not answer.`);
  }
}
