import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment, StoreSite } from '../wire/store-site';
import type { Credentials } from './credentials';
import type { Store, StoreKind } from './store';
import { TooLarge, TooManyChanges } from './tracking/limits';

const MOST_LOGINS = 10;
const ELECTION_LIMIT_MS = 20_000;
const WORK_LIMIT_MS = 60_000;

/** The one connection to a store, made again when the store has been restarted. */
export class StoreConnection {
  private constructor(
    private store: Store | null,
    /** One for each server that holds the data. */
    private readonly openers: (() => Promise<Store>)[],
  ) {}

  /** Tries each login that the stack reveals. If none works, the first one's error says why. */
  static async open(kind: StoreKind, site: StoreSite): Promise<StoreConnection> {
    const errors: unknown[] = [];
    for (const credentials of await loginsFor(kind, site)) {
      const open = (): Promise<Store> => kind.open(site.address, credentials);
      try {
        return new StoreConnection(await open(), [open]);
      } catch (error) {
        errors.push(error);
      }
    }
    throw errors[0];
  }

  /** Work that fails is tried once more on a new connection, unless it was past a limit. */
  async use<T>(work: (store: Store) => Promise<T>): Promise<T> {
    try {
      return await this.attempt(work);
    } catch (error) {
      if (error instanceof TooLarge || error instanceof TooManyChanges) throw error;
      return this.attempt(work);
    }
  }

  /** From now on, it leads to whichever of the two connections' servers takes the writes. */
  async absorb(other: StoreConnection): Promise<void> {
    this.openers.push(...other.openers);
    await Promise.all([this.close(), other.close()]);
  }

  async close(): Promise<void> {
    const { store } = this;
    this.store = null;
    await store?.close();
  }

  /** A copy may lag behind, so it is never read. During an election there are only copies. */
  private async reopen(): Promise<Store> {
    const [only, ...others] = this.openers;
    if (only && others.length === 0) return only();
    for (const deadline = Date.now() + ELECTION_LIMIT_MS; Date.now() < deadline; await sleep(200)) {
      for (const open of this.openers) {
        const store = await open().catch(() => null);
        const membership = await store?.membership?.().catch(() => null);
        if (store && membership?.isCopy === false) return store;
        await store?.close();
      }
    }
    throw new Error('none of its servers takes writes');
  }

  private async attempt<T>(work: (store: Store) => Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_resolve, reject) => {
      const error = new Error(`it did not answer within ${WORK_LIMIT_MS / 1000} s`);
      timer = setTimeout(() => reject(error), WORK_LIMIT_MS).unref();
    });
    try {
      this.store ??= await this.reopen();
      return await Promise.race([work(this.store), late]);
    } catch (error) {
      // It may be in the middle of a result.
      this.close().catch(() => {});
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

async function loginsFor(kind: StoreKind, site: StoreSite): Promise<Credentials[]> {
  const { command, clientEnvs } = site;
  const logins = kind.credentials({ env: await withSecretFiles(site), command, clientEnvs });
  const distinct = new Map(logins.map((login) => [JSON.stringify(login), login]));
  return [...distinct.values()].slice(0, MOST_LOGINS);
}

/** The official images take NAME_FILE for NAME, which is how Compose's secrets reach them. */
export async function withSecretFiles(site: StoreSite): Promise<Environment> {
  const env = { ...site.env };
  for (const [variable, path] of Object.entries(site.env)) {
    const name = /^(.*_(?:PASSWORD|USER|USERNAME|DB))_FILE$/.exec(variable)?.[1];
    if (name && path) env[name] ??= (await site.readFile(path).catch(() => undefined))?.trim();
  }
  return env;
}
