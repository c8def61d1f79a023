import { posix } from 'node:path';
import { Redis } from 'ioredis';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { BATCH_ROWS, CONNECT_LIMIT_MS } from '../store';
import type { Repair, StoredRow, ServerFacts, Store, Table } from '../store';
import { decode, hasExpired, insertion, isStanding, keyOf, removal, SCAN_SCRIPT } from './keys';

interface RedisTable extends Table {
  index: number;
}

/** Together these change with every write, expiry, eviction and restart. */
const VERSION_FIELDS = [
  ...['run_id', 'rdb_changes_since_last_save', 'rdb_last_save_time', 'rdb_saves'],
  ...['expired_keys', 'evicted_keys'],
];

export class RedisServer implements Store<RedisTable> {
  private constructor(private readonly client: Redis) {}

  static async open(address: Address, { user, password }: Credentials): Promise<RedisServer> {
    const client = new Redis({
      ...address,
      username: user,
      password,
      lazyConnect: true,
      retryStrategy: null,
      connectTimeout: CONNECT_LIMIT_MS,
    });
    // A refused login is only an event. What `connect` rejects with is that the connection closed.
    let cause: unknown;
    client.on('error', (error) => (cause ??= error));
    try {
      await client.connect();
      await client.dbsize();
    } catch (error) {
      client.disconnect();
      throw cause ?? error;
    }
    return new RedisServer(client);
  }

  async describe(): Promise<ServerFacts> {
    const info = await this.info();
    return {
      port: Number(info.get('tcp_port')),
      // CONFIG is often renamed or forbidden.
      dataPaths: await this.dataPaths().catch(() => null),
      bytes: Number(info.get('used_memory_dataset')),
    };
  }

  async tables(): Promise<RedisTable[]> {
    const info = await this.info();
    const version = VERSION_FIELDS.map((field) => info.get(field)).join();
    // An empty database is not listed. The first always is, so that its first key is no new table.
    const ids = new Set(['db0', ...[...info.keys()].filter((field) => /^db\d+$/.test(field))]);
    return [...ids].map((id) => ({
      ...{ id, name: id, index: Number(id.slice(2)), version, layout: '' },
      ...{ idField: 'key', isKeyspace: true, keyOf, decode, hasExpired },
    }));
  }

  async *rows({ index }: RedisTable): AsyncIterable<StoredRow[]> {
    await this.client.select(index);
    let cursor = '0';
    do {
      const step = await this.client.callBuffer('eval', SCAN_SCRIPT, 0, cursor, BATCH_ROWS);
      const [next = '0', ...rows] = (step as Buffer).toString('latin1').split('\n');
      cursor = next;
      yield rows.filter((row) => !isStanding(row));
    } while (cursor !== '0');
  }

  /** In one transaction, so that no worker sees a job without its data. */
  async restore(repairs: Repair<RedisTable>[]): Promise<void> {
    const transaction = this.client.multi();
    for (const { table, remove, insert } of repairs) {
      transaction.call('select', table.index);
      for (const [name, args] of [...remove.map(removal), ...insert.flatMap(insertion)]) {
        transaction.call(name, args);
      }
    }
    for (const [error] of (await transaction.exec()) ?? []) if (error) throw error;
  }

  async close(): Promise<void> {
    this.client.disconnect();
  }

  private async info(): Promise<Map<string, string>> {
    const lines = (await this.client.info()).matchAll(/^(\w+):(.*?)\r?$/gm);
    return new Map([...lines].map(([, field = '', value = '']) => [field, value]));
  }

  /** The files that it saves to. With saving off, what it holds is in its own memory alone. */
  private async dataPaths(): Promise<string[]> {
    const setting = async (name: string): Promise<string> =>
      ((await this.client.config('GET', name)) as string[])[1] ?? '';
    const files: string[] = [];
    if ((await setting('save')) !== '') files.push(await setting('dbfilename'));
    if ((await setting('appendonly')) === 'yes') {
      files.push((await setting('appenddirname')) || (await setting('appendfilename')));
    }
    const folder = await setting('dir');
    return files.map((file) => posix.join(folder, file));
  }
}
