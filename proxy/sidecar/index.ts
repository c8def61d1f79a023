import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Arming, SidecarSettings } from '../../wire/arming';
import type { Bus, Notice, Order, Status, Tally } from '../../wire/bus';
import { interludeAfter } from '../../wire/late-work';
import { ArmedExecution } from '../attribution/armed-execution';
import type { Interceptor } from '../capture/interceptor';
import { BlindSpots } from '../recording/blind-spots';
import { type Peer, plainAddress } from '../transport/route';
import type { Intercepted } from '../transport/transport';
import { Brokers } from './brokers';
import { Connection, type SidecarState } from './connection';
import { OutsideGate } from './outside/gate';
import { type AuthoritySource, TlsRoutes } from './tls/routes';

export interface SidecarOptions {
  id: string;
  service: string;
  /** The sidecar's own IP addresses. */
  addresses: () => string[];
  /** See `Status.sockets`. */
  sockets?: () => string;
  /** Applies until the first arming says otherwise. */
  blockOutside?: boolean;
  /** Without it, TLS is never opened. */
  authority?: AuthoritySource;
  /** Given where connections can leave the stack. `sharesNetwork`: with containers of others. */
  outside?: { sharesNetwork: boolean };
}

/** An engine gives the host the first address of a network. */
const GATEWAY = /[.:]1$/;
const NO_WORK = { inFlight: 0, quietMs: null };
const UNARMED = { marked: NO_WORK, unmarked: NO_WORK, holding: 0, fired: [] };

/** Relays one service's connections, and does with them what the controller orders. */
export class Sidecar implements Interceptor {
  private readonly state: SidecarState;
  private readonly connections = new Set<Connection>();
  private bus: Bus | null = null;
  /** From the latest arming. They outlast its execution. */
  private settings: SidecarSettings | null = null;
  private lease: NodeJS.Timeout | undefined;

  constructor(private readonly options: SidecarOptions) {
    const { id, service, authority } = options;
    const spoiled = (): void => this.bus?.publish('refusals', { sidecar: id });
    this.state = {
      service,
      blindSpots: new BlindSpots(service),
      tls: authority && new TlsRoutes(authority, spoiled),
      brokers: new Brokers(service),
      gate: options.outside && new OutsideGate(service, () => this.armingUnderWay, isOnOwnSubnet),
      execution: null,
      dying: false,
      crashService: () => this.crashService(),
      isInStack: (peer) => this.isInStack(peer),
      mayBeOutside: (peer) => this.mayBeOutside(peer),
    };
  }

  async connect(bus: Bus): Promise<void> {
    this.bus = bus;
    await this.state.gate?.connect(bus);
    await bus.subscribe('clues', ({ execution, sidecar, clues }) => {
      const current = this.state.execution;
      if (execution !== current?.arming.execution) return;
      for (const clue of clues) current.late?.leads.hear(clue, sidecar === this.options.id);
    });
    await bus.subscribe('signals', ({ execution, signal }) => {
      if (execution === this.state.execution?.arming.execution) this.state.execution.hear(signal);
    });
    await bus.subscribe('orders', (order) => {
      if (this.bus === bus) this.obey(order);
    });
  }

  intercept(intercepted: Intercepted): void {
    const connection: Connection = new Connection(this.state, intercepted, () =>
      this.connections.delete(connection),
    );
    this.connections.add(connection);
    connection.start();
  }

  /** Whether a connection to this destination must be refused. One that is gets listed. */
  refuses(address: string, port: number): boolean {
    if (!(this.settings ?? this.options).blockOutside) return false;
    if (this.isInStack({ address, port })) return false;
    this.state.blindSpots.add('outbound', { address, port }, 'blocked');
    return true;
  }

  /** Cuts every connection. The bus stays open, since others may share it. */
  close(): void {
    this.bus = null;
    this.disarm();
    for (const connection of this.connections) connection.cut();
  }

  private get armingUnderWay(): Arming | undefined {
    const arming = this.state.execution?.arming;
    return arming?.lateWork?.interlude ? undefined : arming;
  }

  /** Until the first arming lists the stack's addresses, a neighbour may be the host or a stranger. */
  private mayBeOutside(peer: Peer): boolean {
    if (!this.isInStack(peer)) return true;
    if (this.settings || peer.service) return false;
    return this.options.outside?.sharesNetwork || GATEWAY.test(peer.address);
  }

  private isInStack({ address, service }: Peer): boolean {
    if (service !== undefined) return service !== null;
    const host = plainAddress(address);
    return this.settings ? host in this.settings.addresses : isOnOwnSubnet(host);
  }

  private obey(order: Order): void {
    switch (order.type) {
      case 'new-authority':
        return this.state.tls?.forget();
      case 'new-command':
        this.state.gate?.askAfresh();
        return this.connections.forEach((connection) => void connection.reconsider());
      case 'admit':
        return this.state.execution?.admission.admit(order.ticket);
      case 'second-request':
        if (this.state.execution) this.state.execution.ordering.otherRequest = order.request;
        return;
      case 'shorten':
        return this.state.execution?.shortenHolds(order.holdLimitMs);
      case 'resume':
        return this.state.execution?.pauses?.resume(order.ticket);
      case 'arm':
        this.arm(order.arming);
        return this.report(order.round);
      case 'poll':
        this.lease?.refresh();
        return this.report(order.round);
      case 'sockets':
        if (order.sidecar !== this.options.id) return;
        return this.report(order.round, { sockets: this.options.sockets?.() });
      case 'killed':
        if (order.sidecar === this.options.id) this.state.dying = false;
        return this.report(order.round);
      case 'queues':
        return void this.state.brokers
          .count(this.settings?.addresses ?? {}, order.empty)
          .then((queues) => this.report(order.round, { queues }));
      case 'disarm': {
        const { execution } = this.state;
        const tally = this.disarm();
        this.report(order.round, { ...execution?.progress(), tally });
        if (execution) this.arm(interludeAfter(execution.arming));
        return;
      }
    }
  }

  private crashService(): void {
    const { execution, dying } = this.state;
    if (!execution || dying) return;
    this.state.dying = true;
    for (const connection of this.connections) connection.stopHearingService();
    this.notify({ type: 'crash', sidecar: this.options.id, execution: execution.arming.execution });
  }

  private arm(arming: Arming): void {
    this.disarm();
    this.settings = arming;
    if (arming.targets.some(({ fault }) => fault)) this.state.tls?.expectFaults();
    try {
      const sidecar = this.options.id;
      this.state.execution = new ArmedExecution(
        arming,
        sidecar,
        (notice) => this.notify(notice),
        (clues) => this.bus?.publish('clues', { execution: arming.execution, sidecar, clues }),
        (signal) => this.bus?.publish('signals', { execution: arming.execution, signal }),
      );
    } catch {
      // A pattern or fault that this version cannot read. The status then says "not armed".
      return;
    }
    this.lease = setTimeout(() => this.disarm(), arming.leaseMs).unref();
  }

  private disarm(): Tally | undefined {
    const { execution, blindSpots } = this.state;
    clearTimeout(this.lease);
    this.lease = undefined;
    this.state.execution = null;
    this.state.dying = false;
    if (!execution) return undefined;
    return { ...execution.end(), blindSpots: blindSpots.list(execution.arming.addresses) };
  }

  private report(round: string, final?: Partial<Status>): void {
    const { execution } = this.state;
    this.notify({
      type: 'status',
      round,
      sidecar: this.options.id,
      service: this.options.service,
      addresses: this.options.addresses(),
      execution: execution?.arming.execution ?? null,
      knowsBroker: this.state.brokers.anyKnown,
      ...(execution?.progress() ?? UNARMED),
      ...final,
    });
  }

  private notify(notice: Notice): void {
    this.bus?.publish('notices', notice);
  }
}

function isOnOwnSubnet(address: string): boolean {
  const subnets = new BlockList();
  for (const own of Object.values(networkInterfaces()).flat()) {
    if (!own?.cidr) continue;
    const family = own.family === 'IPv6' ? 'ipv6' : 'ipv4';
    subnets.addSubnet(own.address, Number(own.cidr.split('/')[1]), family);
  }
  return subnets.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}
