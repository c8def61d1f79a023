import { posix } from 'node:path';
import { Redis } from 'ioredis';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { BATCH_ROWS, CONNECT_LIMIT_MS } from '../store';
import type {
  Membership,
  Repair,
  StoredRow,
  ServerFacts,
  Store,
  Table,
  TouchedRows,
  Witness,
} from '../store';
import { bytesOf, changesUnannounced, decode, hasExpired, isStanding, keyOf } from './keys';
import { insertion, KEYS_SCRIPT, removal, SCAN_SCRIPT } from './keys';
import { type LogPoint, WriteLog } from './write-log';

interface RedisTable extends Table {
  index: number;
  /** Where the log stood when it was listed, and how often databases had been swapped. */
  listedAt?: LogPoint & { swaps?: string };
}

/** Together these change with every write, expiry, eviction and restart. */
const VERSION_FIELDS = [
  ...['run_id', 'rdb_changes_since_last_save', 'rdb_last_save_time', 'rdb_saves'],
  ...['expired_keys', 'evicted_keys'],
];

const keyCountIn = (summary = ''): number => Number(/keys=(\d+)/.exec(summary)?.[1]);

export class RedisServer implements Store<RedisTable> {
  /** Undefined until the server has held too many keys to read in one step. */
  private log?: WriteLog | null;
  private readonly unannounced = new Set<string>();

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

  async witness(): Promise<Witness> {
    const info = await this.info('server');
    const text = posix.basename(info.get('executable') ?? '');
    return { path: `/proc/${info.get('process_id')}/cmdline`, text };
  }

  async membership(): Promise<Membership> {
    const info = await this.info('replication');
    return { group: info.get('master_replid') ?? '', isCopy: info.get('role') === 'slave' };
  }

  async tables(): Promise<RedisTable[]> {
    const info = await this.info();
    const version = VERSION_FIELDS.map((field) => info.get(field)).join();
    // An empty database is not listed. The first always is, so that its first key is no new table.
    const ids = new Set(['db0', ...[...info.keys()].filter((field) => /^db\d+$/.test(field))]);
    const isLarge = [...ids].some((id) => keyCountIn(info.get(id)) > BATCH_ROWS);
    if (isLarge && this.log === undefined) this.log = await WriteLog.open(this.client.duplicate());
    const listedAt = await this.logPoint();
    return [...ids].map((id) => ({
      ...{ id, name: id, index: Number(id.slice(2)), version, layout: '', listedAt },
      ...{ idField: 'key', isKeyspace: true, keyOf, decode, hasExpired },
    }));
  }

  async *rows({ index }: RedisTable): AsyncIterable<StoredRow[]> {
    await this.client.select(index);
    let cursor = '0';
    do {
      const step = await this.read(SCAN_SCRIPT, [cursor, BATCH_ROWS]);
      cursor = step.cursor;
      yield step.rows;
    } while (cursor !== '0');
  }

  async touchedRows(table: RedisTable, { listedAt }: RedisTable): Promise<TouchedRows | null> {
    const written = listedAt && this.log?.keysSince(listedAt);
    if (!written || listedAt.swaps !== table.listedAt?.swaps) return null;
    const keys = new Set([...written, ...this.unannounced]);
    await this.client.select(table.index);
    const { rows } = await this.read(KEYS_SCRIPT, [...keys].map(bytesOf));
    return { keys, rows };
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

  /** The relay does not know which database its client uses, so the script is run in each. */
  async hasten([script = '', ...args]: string[]): Promise<boolean> {
    let count = 0;
    for (const { index } of await this.tables()) {
      await this.client.select(index);
      count += Number(await this.client.eval(script, 0, ...args));
    }
    return count > 0;
  }

  async close(): Promise<void> {
    this.log?.close();
    this.client.disconnect();
  }

  private async read(
    script: string,
    args: (string | number | Buffer)[],
  ): Promise<{ cursor: string; rows: StoredRow[] }> {
    const lines = (await this.client.callBuffer('eval', [script, 0, ...args])) as Buffer;
    const [cursor = '0', ...rows] = lines.toString('latin1').split('\n');
    for (const row of rows.filter(changesUnannounced)) this.unannounced.add(keyOf(row));
    return { cursor, rows: rows.filter((row) => !isStanding(row)) };
  }

  /** SWAPDB changes every key, and is not announced. */
  private async logPoint(): Promise<RedisTable['listedAt']> {
    if (!this.log) return undefined;
    const [point, commands] = await Promise.all([this.log.now(), this.info('commandstats')]);
    return { ...point, swaps: commands.get('cmdstat_swapdb') };
  }

  private async info(section = 'default'): Promise<Map<string, string>> {
    const lines = (await this.client.info(section)).matchAll(/^(\w+):(.*?)\r?$/gm);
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
