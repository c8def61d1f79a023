import type { Socket } from 'node:net';
import type { SidecarSettings } from '../wire/arming';
import { messageOf } from '../wire/errors';
import type { BlindSpots } from './blind-spots';
import type { Execution } from './execution';
import { followHandshake } from './handshake';
import type { Carrier } from './open-call';
import type { CallHead, Capture, Link, OpenCall, Tap } from './protocol';
import { relayOpaque } from './protocols/opaque';
import {
  type Direction,
  leadsToAny,
  leavesStack,
  namedBy,
  type Peer,
  type Route,
  routeOf,
} from './route';
import { sniff, type Sniffed } from './sniff';
import { cut, prepare, splice } from './sockets';

/** A connection that was meant for somewhere else. */
export interface Intercepted {
  direction: Direction;
  client: Socket;
  /** Already connected. */
  upstream: Socket;
  redial(): Promise<Socket>;
  peer: Peer;
}

/** What a connection needs of its sidecar. It outlives executions, so it asks for each call. */
export interface Post {
  readonly service: string;
  readonly blindSpots: BlindSpots;
  execution: Execution | null;
}

/** Hands one connection to the relay of its protocol, and is that relay's tap. */
export class Connection implements Tap, Carrier {
  private readonly sockets = new Set<Socket>();
  private peer: Peer;
  private endHandshake: (() => void) | undefined;
  private known: { addresses: object; route: Route } | undefined;

  constructor(
    private readonly post: Post,
    private readonly intercepted: Intercepted,
    private readonly closed: () => void,
  ) {
    this.peer = intercepted.peer;
  }

  start(): void {
    const link: Link = {
      client: this.adopt(this.intercepted.client),
      upstream: this.adopt(this.intercepted.upstream),
      port: this.peer.port,
      redial: async () => this.adopt(await this.intercepted.redial()),
      tap: this,
    };
    const { execution } = this.post;
    const over = this.intercepted.direction === 'outbound' && execution?.awaitFirstCall();
    if (execution && over)
      this.endHandshake = followHandshake(link, execution.arming.settleMs, over);
    sniff(link.client, link.upstream, (sniffed) => this.relay(link, sniffed));
    if (this.sockets.size === 0) this.closed();
  }

  get settings(): SidecarSettings | null {
    return this.post.execution?.arming ?? null;
  }

  admit(head: CallHead): Promise<void> | null {
    const { execution } = this.post;
    return execution && execution.admit(this.route(execution, head), head);
  }

  needsBody(head: CallHead): boolean {
    const { execution } = this.post;
    return execution !== null && execution.needsBody(this.route(execution, head), head);
  }

  begin(head: CallHead, capture: Capture): OpenCall | null {
    const { execution } = this.post;
    if (!execution) return null;
    const route = this.route(execution, head);
    if (head.protocol === 'tcp' && !leadsToAny(route, execution.arming.opaque)) return null;
    const call = execution.begin(route, { head, capture }, this);
    this.endHandshake?.();
    return call;
  }

  passThrough(reason: string): void {
    this.endHandshake?.();
    this.post.blindSpots.add(this.intercepted.direction, this.peer, reason);
  }

  fail(error: unknown): void {
    // Only the kind of error: its message could quote traffic.
    this.passThrough(`relay failed (${error instanceof Error ? error.name : messageOf(error)})`);
    this.post.execution?.drop(this);
    this.cut();
  }

  cut(): void {
    this.sockets.forEach(cut);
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

  private route(execution: Execution, { authority }: CallHead): Route {
    const { peer } = this;
    const { addresses } = execution.arming;
    if (this.known?.addresses !== addresses) {
      const route = routeOf(this.post.service, this.intercepted.direction, peer, addresses);
      this.known = { addresses, route };
    }
    const { route } = this.known;
    return authority && leavesStack(route) ? namedBy(route, authority, peer.port) : route;
  }

  private adopt(socket: Socket): Socket {
    prepare(socket, (error) => this.fail(error));
    if (socket.destroyed) return socket;
    this.sockets.add(socket);
    return socket.once('close', () => {
      this.sockets.delete(socket);
      if (this.sockets.size === 0) this.closed();
    });
  }
}
