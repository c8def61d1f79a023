import type { SidecarSettings } from '../../wire/arming';
import { messageOf } from '../../wire/errors';
import type { ArmedExecution } from '../attribution/armed-execution';
import { followHandshake } from '../attribution/handshake';
import { PROTOCOL_REGISTRY } from '../protocols';
import { relayOpaque } from '../protocols/opaque';
import type { Link, OpenedTls, Protocol } from '../protocols/protocol';
import type { BlindSpots } from '../recording/blind-spots';
import type { BrokerQueues, CallHead, Capture, OpenCall, Tap } from '../recording/tap';
import type { CallConnection } from '../recording/tracked-call';
import { type Channel, deafen, splice } from '../transport/channel';
import {
  leadsToAny,
  leavesStack,
  namedBy,
  type Peer,
  type CallRoute,
  routeOf,
} from '../transport/route';
import { Channels, type Intercepted, type Transport } from '../transport/transport';
import type { Brokers } from './brokers';
import { linkOutside, mayGoOn } from './outside';
import type { OutsideGate } from './outside/gate';
import { sniff, type Sniffed } from './sniff';
import { enterTls, type TlsConnection } from './tls/enter';
import type { TlsRoutes } from './tls/routes';

/** What a connection needs of its sidecar. It outlives executions, so it asks for each call. */
export interface SidecarState {
  readonly service: string;
  readonly blindSpots: BlindSpots;
  /** Absent where TLS is never opened. */
  readonly tls?: TlsRoutes;
  readonly brokers: Brokers;
  /** Absent where no connection can leave the stack. */
  readonly gate?: OutsideGate;
  execution: ArmedExecution | null;
  /** A fault has asked for the service to be killed. Nothing that it says meanwhile is heard. */
  dying: boolean;
  crashService(): void;
  isInStack(peer: Peer): boolean;
  mayBeOutside(peer: Peer): boolean;
}

/** Hands one connection to the relay of its protocol, and is that relay's tap. */
export class Connection implements Tap, CallConnection {
  private readonly channels: Channels;
  private peer: Peer;
  private serviceEnd: Channel | undefined;
  private endHandshake: (() => void) | undefined;
  /** How it is read, if it may leave the stack and has no stand-in. */
  private passedAs: Protocol | string | undefined;
  private known: { addresses: object; route: CallRoute } | undefined;

  constructor(
    private readonly sidecar: SidecarState,
    private readonly intercepted: Intercepted,
    private readonly closed: () => void,
  ) {
    this.peer = intercepted.peer;
    this.channels = new Channels({ failed: (error) => this.fail(error), closed });
  }

  start(): void {
    this.identify(this.linkOver(this.channels.transportOf(this.intercepted)));
    if (this.channels.allClosed) this.closed();
  }

  get settings(): SidecarSettings | null {
    return this.sidecar.execution?.arming ?? null;
  }

  admit(head: CallHead): Promise<void> | null {
    const { execution } = this.sidecar;
    if (!execution) return null;
    const route = this.route(execution, head);
    const admitted = execution.admit(route, head);
    if (!admitted) return execution.pause(route);
    return admitted.then(() => this.sidecar.execution?.pause(route) ?? undefined);
  }

  needsBody(head: CallHead): boolean {
    const { execution } = this.sidecar;
    return execution !== null && execution.needsBody(this.route(execution, head), head);
  }

  begin(head: CallHead, capture: Capture): OpenCall | null {
    const { execution } = this.sidecar;
    if (!execution) return null;
    const route = this.route(execution, head);
    if (head.unread && !leadsToAny(route, execution.arming.opaque)) return null;
    const call = execution.begin(route, { head, capture }, this);
    this.endHandshake?.();
    return call;
  }

  passThrough(reason: string): void {
    this.endHandshake?.();
    this.sidecar.blindSpots.add(this.intercepted.direction, this.peer, reason);
  }

  noteQueueRecords(pattern: string): void {
    const { execution } = this.sidecar;
    execution?.late?.noteQueueRecords({ store: this.route(execution, {}).to, pattern });
  }

  queuesAt<T extends BrokerQueues>(name: string, create: () => T): T {
    return this.sidecar.brokers.queuesAt(this.peer, name, create);
  }

  crashService(): void {
    this.sidecar.crashService();
  }

  stopHearingService(): void {
    if (this.serviceEnd) deafen(this.serviceEnd);
  }

  fail(error: unknown): void {
    // Only the kind of error: its message could quote traffic.
    this.passThrough(`relay failed (${error instanceof Error ? error.name : messageOf(error)})`);
    this.sidecar.execution?.drop(this);
    this.cut();
  }

  cut(): void {
    this.channels.resetAll();
  }

  /** Cuts a connection that the command now in charge would not have let out of the stack. */
  async reconsider(): Promise<void> {
    const { passedAs, sidecar, peer } = this;
    if (passedAs && sidecar.gate && !(await mayGoOn(passedAs, sidecar.gate, peer))) this.cut();
  }

  private get outbound(): boolean {
    return this.intercepted.direction === 'outbound';
  }

  /** Hand the link to a relay at once, or what its channels say meanwhile is lost. */
  private linkOver(transport: Transport, tls?: OpenedTls): Link {
    const startTls: Link['startTls'] = (reason, relay) =>
      this.startTls(link, { reason, relay, midway: true });
    const link: Link = { ...transport, tap: this, startTls, tls };
    this.serviceEnd = this.outbound ? link.client : link.upstream;
    if (this.sidecar.dying) this.stopHearingService();
    this.awaitFirstCall(link);
    return link;
  }

  private awaitFirstCall(link: Link): void {
    const { execution } = this.sidecar;
    const over = this.outbound && execution?.awaitFirstCall(this);
    this.endHandshake?.();
    if (execution && over) {
      this.endHandshake = followHandshake(link, execution.arming.settleMs, over);
    }
  }

  private identify(link: Link): void {
    sniff(link.client, link.upstream, PROTOCOL_REGISTRY, (sniffed) => this.relay(link, sniffed));
  }

  private relay(link: Link, sniffed: Sniffed): void {
    if (sniffed.type === 'known' && (this.outbound || sniffed.protocol.carriesMark)) {
      const { protocol } = sniffed;
      return this.throughGate(link, protocol, (onward) => protocol.relay(onward));
    }
    if (sniffed.type === 'unknown') return this.leaveUnread(link, 'unknown protocol');
    if (sniffed.type !== 'tls') return splice(link.client, link.upstream);
    this.nameHost(sniffed.host);
    this.startTls(link, { reason: 'TLS', relay: (inside) => this.identify(inside), midway: false });
  }

  private startTls(
    link: Link,
    { reason, relay, midway }: { reason: string; relay: (inside: Link) => void; midway: boolean },
  ): void {
    const { tls: routes, execution } = this.sidecar;
    if (!routes || link.tls) return this.leaveUnread(link, reason);
    const connection: TlsConnection = {
      direction: this.intercepted.direction,
      peer: this.peer,
      isFromTest: () => execution !== null && this.route(execution, {}).stranger,
      isInStack: () => this.sidecar.isInStack(this.peer),
      nameHost: (host) => this.nameHost(host),
      read: (transport, tls) => relay(this.linkOver(transport, tls)),
      leaveUnread: (transport, why) => this.leaveUnread({ ...link, ...transport }, why ?? reason),
      list: (why) => this.passThrough(why),
      cut: () => this.cut(),
      fail: (error) => this.fail(error),
    };
    enterTls(link, connection, routes, midway).catch(connection.fail);
  }

  private nameHost(host?: string): void {
    if (this.outbound && host) this.peer = { ...this.peer, host };
    this.known = undefined;
  }

  private leaveUnread(link: Link, reason: string): void {
    this.throughGate(link, reason, (onward) => {
      this.passThrough(reason);
      if (!this.outbound) return splice(link.client, link.upstream);
      relayOpaque(onward);
      const sent = this.sidecar.blindSpots.add('outbound', this.peer, reason);
      link.client.on('data', ({ length }: Buffer) => this.sidecar.execution && sent(length));
    });
  }

  private throughGate(link: Link, reading: Protocol | string, relay: (link: Link) => void): void {
    const { sidecar, peer } = this;
    const isDoubtful = this.outbound && !this.passedAs && sidecar.mayBeOutside(peer);
    if (!sidecar.gate || !isDoubtful) return relay(link);
    linkOutside(link, reading, sidecar.gate, peer)
      .then((onward) => {
        const isGone =
          link.client.destroyed || link.client.readableEnded || onward?.upstream.destroyed;
        if (!onward || isGone) return this.cut();
        if (onward === link) this.passedAs = reading;
        relay(onward);
      })
      .catch((error: unknown) => this.fail(error));
  }

  private route(execution: ArmedExecution, { authority }: Partial<CallHead>): CallRoute {
    const { peer } = this;
    const { addresses } = execution.arming;
    if (this.known?.addresses !== addresses) {
      const route = routeOf(this.sidecar.service, this.intercepted.direction, peer, addresses);
      this.known = { addresses, route };
    }
    const { route } = this.known;
    return authority && leavesStack(route) ? namedBy(route, authority, peer.port) : route;
  }
}
