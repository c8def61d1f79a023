import { isBrokerPort, isStorePort } from '../../wire/store-ports';
import { exposedPorts, isFinished } from '../engine/containers';
import type { StackMember } from '../project/layout';
import { mentions } from '../project/mentions';
import { declaredPorts, tcpPorts } from '../project/model';
import type { StartActivity } from './activity';
import type { MentionedStore } from './consumers';
import type { Containers } from './private-copy';
import type { ServiceSockets } from './sockets';

/** For a store that seems up but for its port. RabbitMQ opens two other ports long before its own. */
const MOVED_PORT_PATIENCE = { quietMs: 10_000, limitMs: Infinity };

/**
 * Waits for stores and brokers to listen on their usual ports. Their health checks can pass too
 * early: MySQL answers a ping while it is still being seeded.
 */
export class StoreReadiness {
  /** When each was first seen ready, in the life that began at `startedAt`. */
  private readonly seen = new Map<string, { startedAt: string; readyAt: number }>();
  /** Those that turned out to listen elsewhere. */
  private readonly moved = new Set<string>();

  constructor(
    private readonly members: StackMember[],
    private readonly activity: StartActivity,
  ) {}

  /** None for a store's image that nobody mentions, which may be there only for its tools. */
  portsOf(member: StackMember, all: Containers): number[] {
    const container = all.get(member.name);
    if (!container || isFinished(container) || member.definition.network_mode) return [];
    if (!this.members.some((other) => mentions(other, member))) return [];
    const ports = [...declaredPorts(member.definition), ...tcpPorts(exposedPorts(container))];
    return [...new Set(ports)].filter(isStorePort);
  }

  /** What a store has yet to do. Undefined too for a service that is no store. */
  async step(
    member: StackMember,
    all: Containers,
    sockets: () => Promise<ServiceSockets>,
  ): Promise<string | undefined> {
    const { name } = member;
    const ports = this.portsOf(member, all);
    const container = all.get(name);
    if (!container || ports.length === 0 || this.readyAt(name, all)) return undefined;

    const { listening } = await sockets();
    if (!ports.some((port) => listening.includes(port))) {
      const seemsUp = listening.length > 0 || container.State.Health?.Status === 'healthy';
      const hasMoved =
        seemsUp &&
        (this.moved.has(name) ||
          listening.some((port) => isGivenPort(member, port)) ||
          (await this.activity.hasSettled(container.Id, MOVED_PORT_PATIENCE)));
      if (!hasMoved) return `listen on port ${ports.join(' or ')}`;
      this.moved.add(name);
    }
    this.seen.set(name, { startedAt: container.State.StartedAt, readyAt: Date.now() });
    this.activity.noteStep();
    return undefined;
  }

  mentionedBy(member: StackMember, all: Containers): MentionedStore[] {
    // Without a network of its own, its connections cannot be told from another's.
    if (member.definition.network_mode) return [];
    return this.members.flatMap((store) => {
      const ports = mentions(member, store) ? this.portsOf(store, all) : [];
      if (ports.length === 0) return [];
      const networks = all.get(store.sidecar ?? store.name)?.NetworkSettings.Networks ?? {};
      return {
        service: store.service,
        isBroker: ports.some(isBrokerPort),
        addresses: Object.values(networks).flatMap((on) => [on.IPAddress, on.GlobalIPv6Address]),
        readyAt: this.readyAt(store.name, all),
      };
    });
  }

  private readyAt(name: string, all: Containers): number | undefined {
    const seen = this.seen.get(name);
    return seen?.startedAt === all.get(name)?.State.StartedAt ? seen?.readyAt : undefined;
  }
}

/** As in `redis-server --port 6380`, or `PGPORT: 5433`. */
function isGivenPort({ definition }: StackMember, port: number): boolean {
  return new RegExp(`\\b${port}\\b`).test(
    JSON.stringify([definition.command, definition.environment]),
  );
}
