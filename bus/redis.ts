import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { AbstractConnector, Redis } from 'ioredis';
import type { Bus, Topics } from '../wire/bus';

const COMMAND_TIMEOUT_MS = 2000;
const LONGEST_RETRY_MS = 250;
const MOST_ATTEMPTS = 8;

export interface RedisBusOptions {
  host: string;
  port: number;
  password: string;
  /** Starts a connection. A sidecar gives its own, which its capture rules leave alone. */
  connect?: (host: string, port: number) => Socket;
}

type Receiver = (message: unknown) => void;

/** The bus of a stack whose sidecars run in containers. */
export class RedisBus implements Bus {
  private readonly publisher: Redis;
  /** A connection that has subscribed can do nothing else, so there are two. */
  private readonly subscriber: Redis;
  private readonly receivers = new Map<string, Receiver[]>();
  private readonly waiting = new Set<() => void>();
  private lastPublish: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(options: RedisBusOptions) {
    this.publisher = openClient(options);
    this.subscriber = openClient(options);
    this.publisher.on('ready', () => void this.renewSubscriptions());
    this.subscriber.on('ready', () => void this.renewSubscriptions());
    this.subscriber.on('message', (topic: string, text: string) => {
      const message: unknown = JSON.parse(text);
      for (const receive of this.receivers.get(topic) ?? []) receive(message);
    });
  }

  publish<T extends keyof Topics>(topic: T, message: Topics[T]): void {
    this.lastPublish = this.publisher.publish(topic, JSON.stringify(message)).catch(() => {});
  }

  /** Also waits until publishing works. If the bus is closed first, it resolves then. */
  subscribe<T extends keyof Topics>(
    topic: T,
    receive: (message: Topics[T]) => void,
  ): Promise<void> {
    if (this.closed) return Promise.resolve();
    const receiver: Receiver = (message) => receive(message as Topics[T]);
    this.receivers.set(topic, [...(this.receivers.get(topic) ?? []), receiver]);
    return new Promise((resolve) => {
      this.waiting.add(resolve);
      void this.renewSubscriptions();
    });
  }

  async hasListener(topic: keyof Topics): Promise<boolean> {
    const [, count] = await persistently(() => this.publisher.pubsub('NUMSUB', topic));
    return count !== 0;
  }

  /** Keeps a text in Redis's memory, for whoever fetches it later. */
  async hold(name: string, text: string): Promise<void> {
    await persistently(() => this.publisher.set(name, text));
  }

  fetch(name: string): Promise<string | null> {
    return persistently(() => this.publisher.get(name));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.receivers.clear();
    this.release([...this.waiting]);
    this.subscriber.disconnect();
    await within(500, this.lastPublish);
    this.publisher.disconnect();
  }

  private async renewSubscriptions(): Promise<void> {
    if (this.receivers.size === 0 || this.subscriber.status !== 'ready') return;
    const covered = [...this.waiting];
    try {
      await this.subscriber.subscribe(...this.receivers.keys());
      if (this.publisher.status === 'ready') this.release(covered);
    } catch {
      // A stalled Redis times the command out but keeps the connection, so no `ready` would follow.
      if (!this.closed) setTimeout(() => void this.renewSubscriptions(), LONGEST_RETRY_MS).unref();
    }
  }

  private release(subscribers: (() => void)[]): void {
    for (const resolve of subscribers) {
      this.waiting.delete(resolve);
      resolve();
    }
  }
}

function openClient({ host, port, password, connect = connectPlainly }: RedisBusOptions): Redis {
  class Connector extends AbstractConnector {
    constructor() {
      super(100);
    }

    connect(): Promise<Socket> {
      const socket = connect(host, port);
      this.stream = socket.on('error', (error) => (this.firstError = error));
      return Promise.resolve(socket);
    }
  }

  const client = new Redis({
    Connector,
    password,
    commandTimeout: COMMAND_TIMEOUT_MS,
    connectTimeout: COMMAND_TIMEOUT_MS,
    retryStrategy: (attempt) => Math.min(attempt * 25, LONGEST_RETRY_MS),
    // At most once: an order that arrived late, or twice, could arm a finished execution.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    autoResubscribe: false,
    disableClientInfo: true,
  });
  // The controller learns of an outage from missing answers, and reconnecting never stops.
  return client.on('error', () => {});
}

/** For a command that is safe to repeat, while Redis is slow or the connection is still being made. */
async function persistently<Result>(command: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await command();
    } catch (error) {
      if (attempt === MOST_ATTEMPTS) throw error;
      await sleep(LONGEST_RETRY_MS);
    }
  }
}

function connectPlainly(host: string, port: number): Socket {
  return new Socket().connect(port, host);
}

function within(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void work.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
