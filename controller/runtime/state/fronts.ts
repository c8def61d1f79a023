// A pooler such as PgBouncer takes the app's calls and repeats them to the server behind it.
import type { CallPattern } from '../../../wire/arming';
import type { CallShape } from '../../../wire/call';
import { isDeliveryOperation } from '../../../wire/protocols/jobs';
import { globPattern } from '../../analysis/identity/template';
import type { Traffic } from '../../model/recording';

interface KnownStore {
  service: string;
  servers?: string[];
  kind: { protocol: string };
}

/** The other services through which the app reaches each store: its copies and its poolers. */
export class Fronts {
  private readonly storeBehind = new Map<string, string>();

  get services(): string[] {
    return [...this.storeBehind.keys()];
  }

  /** What they and their store say to each other only repeats the app's calls, so it is no call. */
  get repeats(): CallPattern[] {
    const all = [...new Set([...this.storeBehind].flat())];
    return all.flatMap((from) =>
      all
        .filter((to) => this.isRepeat({ from, to }))
        .map((to) => ({ from: globPattern(from), to: globPattern(to) })),
    );
  }

  isRepeat({ from, to }: Pick<CallShape, 'from' | 'to'>): boolean {
    return from !== to && this.storeAt(from) === this.storeAt(to);
  }

  storeAt(service: string): string {
    return this.storeBehind.get(service) ?? service;
  }

  /** A pooler is called in its store's protocol, and calls that one store in it and no other. */
  learn(stores: KnownStore[], { records, sightings }: Traffic): void {
    const found = stores.map(({ service }) => service);
    // What a store or its pooler hands to a worker goes the other way, and makes no pooler of it.
    const calls = [...records, ...sightings].filter(
      ({ operation }) => !isDeliveryOperation(operation),
    );
    for (const { service, servers = [], kind } of stores) {
      for (const copy of servers.slice(1)) this.storeBehind.set(copy, service);
      const alike = calls.filter(({ protocol }) => protocol === kind.protocol);
      for (const callee of new Set(alike.map(({ to }) => to))) {
        const onward = alike.filter(({ from }) => from === callee);
        const isPooler = onward.length > 0 && onward.every(({ to }) => to === service);
        if (isPooler && !found.includes(callee)) this.storeBehind.set(callee, service);
      }
    }
  }

  /** The same traffic, as if the app had called each store itself. */
  bypassed(traffic: Traffic): Traffic {
    const direct = <Call extends CallShape>(calls: Call[]): Call[] =>
      calls
        .filter((call) => !this.isRepeat(call))
        .map((call) => ({ ...call, to: this.storeAt(call.to) }));
    const blindSpots = traffic.blindSpots.filter(
      ({ from, to }) => !this.isRepeat({ from, to: to.replace(/:\d+$/, '') }),
    );
    const { records, sightings } = traffic;
    return { ...traffic, records: direct(records), sightings: direct(sightings), blindSpots };
  }
}
