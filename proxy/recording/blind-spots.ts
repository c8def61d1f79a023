import type { BlindSpot } from '../../wire/call';
import { type Direction, leavesStack, type Peer, routeOf } from '../transport/route';
import { now } from './clock';

const MOST_BLIND_SPOTS = 500;
const MOST_SENDS = 10_000;

interface Unread extends Required<Pick<BlindSpot, 'reason' | 'sends'>> {
  direction: Direction;
  peer: Peer;
}

/** Connections that passed unread. Peers are named late, since connections predate any arming. */
export class BlindSpots {
  private readonly seen = new Map<string, Unread>();

  constructor(private readonly service: string) {}

  /** Gives a function to call whenever the service sends something there during an execution. */
  add(direction: Direction, peer: Peer, reason: string): (size: number) => void {
    const key = [direction, peer.service ?? peer.host ?? peer.address, peer.port, reason].join(' ');
    const unread = this.seen.get(key) ?? { direction, peer, reason, sends: [] };
    if (this.seen.size < MOST_BLIND_SPOTS) this.seen.set(key, unread);
    return (size) => {
      if (unread.sends.length < MOST_SENDS) unread.sends.push({ at: now(), size });
    };
  }

  /** Each send is listed once. */
  list(addresses: Record<string, string>): BlindSpot[] {
    const spots = new Map<string, BlindSpot>();
    for (const { direction, peer, reason, sends } of this.seen.values()) {
      const route = routeOf(this.service, direction, peer, addresses);
      // A connection from another service is listed by that service's sidecar.
      if (direction === 'inbound' && !route.stranger) continue;
      const spot: BlindSpot = { from: route.from, to: route.endpoint, reason };
      if (leavesStack(route)) spot.outside = true;
      const key = JSON.stringify(spot);
      const all = [...(spots.get(key)?.sends ?? []), ...sends.splice(0)];
      spots.set(key, all.length > 0 ? { ...spot, sends: all } : spot);
    }
    return [...spots.values()];
  }
}
