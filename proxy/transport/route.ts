import { isIPv6 } from 'node:net';
import { TEST_CALLER } from '../../wire/call';

/** The other party of a connection. */
export interface Peer {
  /** The source of an inbound connection, or the original destination of an outbound one. */
  address: string;
  /** The port that was dialled: on an inbound connection, the service's own. */
  port: number;
  /** Given where addresses do not tell services apart. Null is the test, or an outside host. */
  service?: string | null;
  /** The name that the client asked for, where its first bytes tell. */
  host?: string;
}

export type Direction = 'inbound' | 'outbound';

/** Who calls whom on a connection. */
export interface CallRoute {
  direction: Direction;
  from: string;
  to: string;
  /** The callee as `service:port` or `host:port`. */
  endpoint: string;
  /** The peer is no service of the stack: the test if inbound, an outside host if outbound. */
  stranger: boolean;
}

export function routeOf(
  service: string,
  direction: Direction,
  peer: Peer,
  addresses: Record<string, string>,
): CallRoute {
  const address = plainAddress(peer.address);
  const known = peer.service === undefined ? addresses[address] : peer.service;
  const stranger = !known;
  if (direction === 'inbound') {
    const endpoint = `${service}:${peer.port}`;
    return { direction, from: known ?? TEST_CALLER, to: service, endpoint, stranger };
  }
  const endpoint = `${known ?? peer.host ?? (isIPv6(address) ? `[${address}]` : address)}:${peer.port}`;
  return { direction, from: service, to: known ?? endpoint, endpoint, stranger };
}

/** An outside host's address may change from run to run, but the name that it is called by does not. */
export function namedBy(route: CallRoute, authority: string, port: number): CallRoute {
  const host = authority.replace(/^.*@/, '').toLowerCase();
  const to = /:\d+$/.test(host) ? host : `${host}:${port}`;
  return { ...route, to, endpoint: to };
}

/** Whether the route leads out to one of these dependencies: `service`, `service:port`, `host:port`. */
export function leadsToAny(
  { direction, to, endpoint }: CallRoute,
  dependencies: string[],
): boolean {
  return direction === 'outbound' && (dependencies.includes(to) || dependencies.includes(endpoint));
}

export function leavesStack(route: CallRoute): boolean {
  return route.stranger && route.direction === 'outbound';
}

/** A dual-stack listener reports IPv4 peers as `::ffff:10.0.0.2`. */
export function plainAddress(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/i, '');
}
