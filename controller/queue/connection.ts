import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { HecklerError, messageOf } from '../../wire/errors';
import type { Reference } from '../execution/interpret';
import type { Plan } from '../search/plan';

const ROLL = 'heckler:roll';
const CALL_EVERY_MS = 500;
const ABSENT_AFTER_S = 15;

/** What crosses the queue. It holds no command: a worker runs only what its own checkout says. */
export interface Assignment {
  /** The controller that waits for it. */
  owner: string;
  plan: Plan;
  reference: Reference;
  /** The id of the healthy outcome, which the worker's stack must reproduce. */
  healthy: string;
}

export interface Member {
  role: 'controller' | 'worker';
  id: string;
  revision: string;
  /** How many executions it can run at once. */
  stacks: number;
}

/** A place on the shared Redis, with a roll of who else is there. Each revision has its own queue. */
export class QueueConnection {
  /** As of the last roll call that Redis answered. */
  members: Member[] = [];
  answeredAt = performance.now();
  private readonly timer: NodeJS.Timeout;

  private constructor(
    private readonly redis: Redis,
    readonly options: { url: string; password?: string },
    readonly self: Member,
  ) {
    // An outage shows in `answeredAt`.
    this.timer = setInterval(() => this.callRoll().catch(() => undefined), CALL_EVERY_MS);
  }

  static async open(url: string, member: Omit<Member, 'id'>): Promise<QueueConnection> {
    const password = process.env.HECKLER_QUEUE_PASSWORD;
    const redis = new Redis(url, {
      password,
      lazyConnect: true,
      enableOfflineQueue: false,
      commandTimeout: 5000,
    });
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    const connection = new QueueConnection(
      redis,
      { url, password },
      { ...member, id: randomUUID() },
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
  present(role: Member['role'], revision: 'same' | 'other'): Member[] {
    return this.members.filter(
      (member) =>
        member.role === role && (member.revision === this.self.revision) === (revision === 'same'),
    );
  }

  /** Redis's clock decides who is absent, since the machines' clocks may differ. */
  async callRoll(): Promise<void> {
    const now = Number((await this.redis.time())[0]);
    await this.redis
      .multi()
      .zadd(ROLL, now, JSON.stringify(this.self))
      .zremrangebyscore(ROLL, 0, now - ABSENT_AFTER_S)
      .expire(ROLL, ABSENT_AFTER_S)
      .exec();
    this.members = (await this.redis.zrange(ROLL, 0, -1)).map((text) => JSON.parse(text) as Member);
    this.answeredAt = performance.now();
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.redis.zrem(ROLL, JSON.stringify(this.self)).catch(() => undefined);
    this.redis.disconnect();
  }
}
