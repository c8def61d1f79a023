// The members of a replica set, and a primary with its replicas, hold the same data. They are one store.
import type { FollowedStore } from './followed-store';
import { WatchedStore } from './watched-store';

/** Resolves to the stores that are left once each copy has become part of its original. */
export async function joinCopies(all: FollowedStore[]): Promise<FollowedStore[]> {
  const stores = all.filter((store) => store instanceof WatchedStore);
  if (new Set(stores.map(({ kind }) => kind)).size === stores.length) return all;
  const members = await Promise.all(
    stores.map(async (store) => ({ store, ...(await store.membership().catch(() => null)) })),
  );
  const joined = new Set<FollowedStore>();
  for (const { store, group, isCopy } of members) {
    if (group === undefined || joined.has(store)) continue;
    const alike = members.filter((it) => it.group === group && it.store.kind === store.kind);
    // Two servers that began from one image look like one group, but neither copies the other.
    if (isCopy && alike.filter((member) => !member.isCopy).length > 1) continue;
    for (const other of alike) {
      if (other.store === store || joined.has(other.store) || !(isCopy || other.isCopy)) continue;
      // The first keeps its name, whichever of them is elected.
      await store.absorb(other.store);
      joined.add(other.store);
    }
  }
  return all.filter((store) => !joined.has(store));
}
