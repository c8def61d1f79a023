// Reads and restores the stack's stores. A kind of store is one folder, and a line in kinds.ts.
import { messageOf } from '../wire/errors';
import type { StoreSite } from '../wire/store-site';
import { StoreConnection } from './connection';
import { STORE_KINDS } from './kinds';
import { speaks } from './recognise';
import type { StoreKind } from './store';
import { MOST_BYTES, TooLarge } from './tracking/limits';
import { WatchedStore } from './watched-store';

export { STORE_KINDS };
export type { WatchedStore };

export type FoundStore =
  { type: 'store'; store: WatchedStore } | { type: 'unreadable'; service: string; reason: string };

/** Only a service that runs one of these is sent a probe, so the app itself never gets one. */
export const isStoreProgram = (program: string): boolean =>
  STORE_KINDS.some((kind) => kind.program.test(program));

/**
 * Null when no store's server listens there. A pooler or a tunnel speaks like one, but what lies
 * behind it may be anybody's data. So the service must also run the server, and on this very port.
 */
export async function findStore(site: StoreSite): Promise<FoundStore | null> {
  const { service } = site;
  const kind = await kindAt(site);
  if (!kind) return null;
  let connection: StoreConnection | undefined;
  try {
    connection = await StoreConnection.open(kind, site);
    const { port, dataPaths, bytes } = await connection.use((store) => store.describe());
    if (port !== null && port !== site.port) {
      await connection.close();
      return null;
    }
    if (bytes > MOST_BYTES) throw new TooLarge();
    const whyShared = await site.whyShared(dataPaths);
    return { type: 'store', store: new WatchedStore(service, kind, whyShared, connection) };
  } catch (error) {
    await connection?.close();
    return { type: 'unreadable', service, reason: messageOf(error) };
  }
}

async function kindAt({ programs, address }: StoreSite): Promise<StoreKind | null> {
  for (const kind of STORE_KINDS) {
    const runsServer = programs.some((program) => kind.program.test(program));
    if (runsServer && (await speaks(kind, address))) return kind;
  }
  return null;
}
