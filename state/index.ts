// Reads and restores the stack's stores. A kind of store is one folder, and a line in kinds.ts.
import { messageOf } from '../wire/errors';
import type { StoreSite } from '../wire/store-site';
import { StoreConnection } from './connection';
import type { FollowedStore } from './followed-store';
import { STORE_KINDS } from './kinds';
import { hasWitness, kindAt, runsUsualProgram } from './recognise';
import { findObjectStore } from './s3';
import { MOST_BYTES, TooLarge } from './tracking/limits';
import { WatchedStore } from './watched-store';

export { whyBrokerShared } from './brokers';
export { joinCopies } from './copies';
export { AgentStore } from './files/agent-store';
export { AgentLink } from './files/link';
export { STORE_KINDS };
export type { FollowedStore };

export type FoundStore =
  | { type: 'store'; store: FollowedStore; dataPaths: string[] | null }
  | { type: 'unreadable'; service: string; reason: string };

/**
 * Null when no store's server listens there. A pooler or a tunnel speaks like one, but what lies
 * behind it may be anybody's data. So the service must also run the server, and on this very port.
 */
export async function findStore(site: StoreSite): Promise<FoundStore | null> {
  const { service } = site;
  const kind = await kindAt(site);
  if (!kind)
    return findObjectStore(site).then(
      (found) => found && { type: 'store', ...found },
      (error) => ({ type: 'unreadable', service, reason: messageOf(error) }),
    );
  let runsServer = runsUsualProgram(kind, site);
  let connection: StoreConnection | undefined;
  try {
    connection = await StoreConnection.open(kind, site);
    runsServer ||= await connection.use((store) => hasWitness(site, store));
    const facts = runsServer && (await connection.use((store) => store.describe()));
    if (!facts || (facts.port !== null && facts.port !== site.port)) {
      await connection.close();
      return null;
    }
    if (facts.bytes > MOST_BYTES) throw new TooLarge();
    const whyShared = await site.whyShared(facts.dataPaths);
    const store = new WatchedStore(service, kind, whyShared, connection);
    return { type: 'store', store, dataPaths: facts.dataPaths };
  } catch (error) {
    await connection?.close();
    return runsServer ? { type: 'unreadable', service, reason: messageOf(error) } : null;
  }
}
