import type { SidecarSettings } from '../../wire/arming';
import { messageOf } from '../../wire/errors';
import type { ArmedExecution } from '../attribution/armed-execution';
import { followHandshake } from '../attribution/handshake';
import { relayOpaque } from '../protocols/opaque';
import type { Link, Protocol } from '../protocols/protocol';
import type { BlindSpots } from '../recording/blind-spots';
import type { CallHead, Capture, OpenCall, Tap } from '../recording/tap';
import type { CallConnection } from '../recording/tracked-call';
import { splice } from '../transport/channel';
import {
  leadsToAny,
  leavesStack,
  namedBy,
  type Peer,
  type CallRoute,
  routeOf,
} from '../transport/route';
import { Channels, type Intercepted } from '../transport/transport';
import { sniff, type Sniffed } from './sniff';

/** What a connection needs of its sidecar. It outlives executions, so it asks for each call. */
export interface SidecarState {
  readonly service: string;
  readonly blindSpots: BlindSpots;
  readonly protocols: readonly Protocol[];
  execution: ArmedExecution | null;
}

/** Hands one connection to the relay of its protocol, and is that relay's tap. */
export class Connection implements Tap, CallConnection {
  private readonly channels: Channels;
  private peer: Peer;
  private endHandshake: (() => void) | undefined;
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
    const link: Link = { ...this.channels.transportOf(this.intercepted), tap: this };
    const { execution } = this.sidecar;
    const over = this.intercepted.direction === 'outbound' && execution?.awaitFirstCall();
    if (execution && over) {
      this.endHandshake = followHandshake(link, execution.arming.settleMs, over);
    }
    sniff(link.client, link.upstream, this.sidecar.protocols, (sniffed) =>
      this.relay(link, sniffed),
    );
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

  fail(error: unknown): void {
    // Only the kind of error: its message could quote traffic.
    this.passThrough(`relay failed (${error instanceof Error ? error.name : messageOf(error)})`);
    this.sidecar.execution?.drop(this);
    this.cut();
  }

  cut(): void {
    this.channels.resetAll();
  }

  private relay(link: Link, sniffed: Sniffed): void {
    const outbound = this.intercepted.direction === 'outbound';
    if (sniffed.type === 'known' && (outbound || sniffed.protocol.carriesMark)) {
      return sniffed.protocol.relay(link);
    }
    if (sniffed.type === 'unknown') {
      if (outbound) this.peer = { ...this.peer, host: sniffed.host };
      this.passThrough(sniffed.reason);
      if (outbound) return relayOpaque(link);
    }
    splice(link.client, link.upstream);
  }

  private route(execution: ArmedExecution, { authority }: CallHead): CallRoute {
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
