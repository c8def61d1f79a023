import type { BlindSpot } from '../../wire/call';
import { type Direction, leavesStack, type Peer, routeOf } from '../transport/route';

const MOST_BLIND_SPOTS = 500;

/** Connections that passed unread. Peers are named late, since connections predate any arming. */
export class BlindSpots {
  private readonly seen = new Map<string, { direction: Direction; peer: Peer; reason: string }>();

  constructor(private readonly service: string) {}

  add(direction: Direction, peer: Peer, reason: string): void {
    if (this.seen.size >= MOST_BLIND_SPOTS) return;
    const key = [direction, peer.service ?? peer.host ?? peer.address, peer.port, reason].join(' ');
    this.seen.set(key, { direction, peer, reason });
  }

  list(addresses: Record<string, string>): BlindSpot[] {
    const spots = new Map<string, BlindSpot>();
    for (const { direction, peer, reason } of this.seen.values()) {
      const route = routeOf(this.service, direction, peer, addresses);
      // A connection from another service is listed by that service's sidecar.
      if (direction === 'inbound' && !route.stranger) continue;
      const spot: BlindSpot = { from: route.from, to: route.endpoint, reason };
      if (leavesStack(route)) spot.outside = true;
      spots.set(JSON.stringify(spot), spot);
    }
    return [...spots.values()];
  }
}
