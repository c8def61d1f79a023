/** A store or a broker that a service mentions. */
export interface MentionedStore {
  service: string;
  isBroker: boolean;
  addresses: string[];
  /** When it began to listen. Absent while it does not. */
  readyAt?: number;
}

/** A service that may consume from a store, as it is now. */
export interface PossibleConsumer {
  name: string;
  /** It listens on no port, so whatever work it does must come from a store. */
  isWorker: boolean;
  startedAt: number;
  peers: string[];
  stores: MentionedStore[];
}

/** The least time that a worker gets to connect, once its store listens. */
const LEAST_PATIENCE_MS = 5000;
/** For a worker that was connected before, and so is sure to connect again. */
const RETURN_PATIENCE_MS = 30_000;

/**
 * Decides whether a service is still expected to connect to a store. Some never do, or only when
 * they are asked something, so the wait is as long as the evidence for it is strong.
 */
export class Consumers {
  /** The stores that somebody has been seen connected to. */
  private readonly inUse = new Set<string>();
  private readonly everConnected = new Set<string>();
  private readonly givenUpOn = new Set<string>();

  hasConnected(name: string): boolean {
    return this.everConnected.has(name);
  }

  /** The store that it has yet to connect to, if it is worth waiting for. */
  awaitedStore(consumer: PossibleConsumer, now: number): string | undefined {
    const { name, isWorker, peers, stores } = consumer;
    const brokers = stores.filter(({ isBroker }) => isBroker);
    const sources = brokers.length > 0 || !isWorker ? brokers : stores;
    const connected = sources.filter(({ addresses }) => addresses.some((it) => peers.includes(it)));
    for (const { service } of connected) this.inUse.add(service);
    if (connected.length > 0) this.everConnected.add(name);
    if (connected.length > 0 || this.givenUpOn.has(name)) return undefined;

    const awaited = sources.find((store) => now < this.deadline(consumer, store));
    if (!awaited) this.givenUpOn.add(name);
    return awaited?.service;
  }

  private deadline({ name, isWorker, startedAt }: PossibleConsumer, store: MentionedStore): number {
    if (store.readyAt === undefined) return Infinity;
    const since = Math.max(store.readyAt, startedAt);
    // A client that doubles its pauses tries again within as long as it has waited so far.
    const backOff = since - startedAt;
    if (this.everConnected.has(name)) return since + Math.max(backOff, RETURN_PATIENCE_MS);
    const unused = !this.inUse.has(store.service);
    if (!isWorker) return unused ? since + backOff : 0;
    return unused && store.isBroker ? Infinity : since + Math.max(backOff, LEAST_PATIENCE_MS);
  }
}
