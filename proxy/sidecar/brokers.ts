import type { QueueCount, QueueName } from '../../wire/queue-count';
import type { BrokerQueues } from '../recording/tap';
import { type Peer, routeOf } from '../transport/route';

/** The brokers that a service has logged in to. They outlast its connections, and its process. */
export class Brokers {
  private readonly known = new Map<string, { peer: Peer; queues: BrokerQueues }>();

  constructor(private readonly service: string) {}

  get anyKnown(): boolean {
    return this.known.size > 0;
  }

  queuesAt<T extends BrokerQueues>(peer: Peer, name: string, create: () => T): T {
    const key = JSON.stringify([peer.service ?? peer.address, peer.port, name]);
    const entry = this.known.get(key) ?? { peer, queues: create() };
    this.known.set(key, entry);
    // One port speaks one protocol.
    return entry.queues as T;
  }

  /** A broker outside the stack is somebody else's, and is neither counted nor emptied. */
  async count(addresses: Record<string, string>, empty: QueueName[]): Promise<QueueCount[]> {
    const counts = [...this.known.values()].map(async ({ peer, queues }) => {
      const { stranger, to: broker } = routeOf(this.service, 'outbound', peer, addresses);
      if (stranger) return [];
      const toEmpty = empty.filter((each) => each.broker === broker).map(({ queue }) => queue);
      return (await queues.count(toEmpty)).map((count) => ({ broker, ...count }));
    });
    return (await Promise.all(counts)).flat();
  }
}
