import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { version } from '../../../package.json';
import { HecklerError, messageOf } from '../../../wire/errors';
import type { Reference } from '../../analysis/interpret/reference';
import { uniqueBy } from '../../model/group';
import type { Plan } from '../../model/plan';
import type { ExecutionTerms } from '../executor';

const ROLL = 'heckler:roll';
const CALL_EVERY_MS = 500;
const ABSENT_AFTER_S = 15;
export const COMMAND_TIMEOUT_MS = 5000;

/** What crosses the queue. It holds no command: a worker runs only what its own checkout says. */
export interface Assignment {
  /** The controller that waits for it. */
  owner: string;
  plan: Plan;
  terms?: ExecutionTerms;
  reference: Reference;
  /** The id of the healthy outcome, which the worker's stack must reproduce. */
  healthy: string;
}

export interface QueueMember {
  role: 'controller' | 'worker';
  id: string;
  /** Of the project and of Heckler. */
  revision: string;
  /** How many executions it can run at once. */
  stacks: number;
  /** Said on leaving, because mere absence from the roll may mean that Redis has restarted. */
  left?: true;
}

/** A place on the shared Redis, with a roll of who else is there. Each revision has its own queue. */
export class QueueConnection {
  /** As of the last roll call that Redis answered. */
  members: QueueMember[] = [];
  answeredAt = performance.now();
  private connectedAt = 0;
  private readonly timer: NodeJS.Timeout;

  private constructor(
    readonly redis: Redis,
    readonly options: { url: string; password?: string },
    readonly self: QueueMember,
  ) {
    redis.on('ready', () => (this.connectedAt = performance.now()));
    // An outage shows in `answeredAt`.
    this.timer = setInterval(() => this.callRoll().catch(() => undefined), CALL_EVERY_MS);
  }

  static async open(url: string, member: Omit<QueueMember, 'id'>): Promise<QueueConnection> {
    const password = process.env.HECKLER_QUEUE_PASSWORD;
    const redis = new Redis(url, {
      password,
      lazyConnect: true,
      enableOfflineQueue: false,
      commandTimeout: COMMAND_TIMEOUT_MS,
    });
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    const connection = new QueueConnection(
      redis,
      { url, password },
      { ...member, revision: `${member.revision}@${version}`, id: randomUUID() },
    );
    try {
      await redis.connect();
      await connection.callRoll();
      return connection;
    } catch (error) {
      await connection.close();
      throw new HecklerError(
        'no-queue',
        `Cannot use the Redis at ${redis.options.host}:${redis.options.port}: ${messageOf(cause ?? error)}`,
        'Check the URL. Give a password in it or in HECKLER_QUEUE_PASSWORD, and a private CA in NODE_EXTRA_CA_CERTS.',
      );
    }
  }

  get queueName(): string {
    return `heckler-${this.self.revision}`;
  }

  /** The others in a role, on this revision or on any other. */
  present(role: QueueMember['role'], revision: 'same' | 'other'): QueueMember[] {
    return this.members.filter(
      (member) =>
        member.role === role && (member.revision === this.self.revision) === (revision === 'same'),
    );
  }

  async callRoll(): Promise<void> {
    const roll = await this.sign(this.self);
    // A restarted Redis has lost the roll, and the others need time to sign it again.
    const rejoining = performance.now() - this.connectedAt < ABSENT_AFTER_S * 1000;
    const left = new Set(roll.filter(({ left }) => left).map(({ id }) => id));
    this.members = uniqueBy([...roll, ...(rejoining ? this.members : [])], ({ id }) => id).filter(
      ({ id }) => !left.has(id),
    );
    this.answeredAt = performance.now();
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.sign({ ...this.self, left: true }).catch(() => undefined);
    this.redis.disconnect();
  }

  /** Resolves to the whole roll. Redis's clock decides who is absent, since machines' clocks differ. */
  private async sign(member: QueueMember): Promise<QueueMember[]> {
    const now = Number((await this.redis.time())[0]);
    await this.redis
      .multi()
      .zadd(ROLL, now, JSON.stringify(member))
      .zremrangebyscore(ROLL, 0, now - ABSENT_AFTER_S)
      .expire(ROLL, ABSENT_AFTER_S)
      .exec();
    return (await this.redis.zrange(ROLL, 0, -1)).map((text) => JSON.parse(text) as QueueMember);
  }
}
