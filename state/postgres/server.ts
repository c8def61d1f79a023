import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../wire/errors';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { CONNECT_LIMIT_MS } from '../store';
import type { Counters, Repair, StoredRow, ServerFacts, Store } from '../store';
import { PostgresDatabase, type PostgresTable } from './database';

const DATABASES = `
  SELECT datname FROM pg_database
  WHERE datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT')`;

/** A user who may not see `data_directory` gets no row for it. */
const SETTINGS = `SELECT name, setting FROM pg_settings WHERE name IN ('port', 'data_directory')`;

/** Stays the same until a transaction that has written, in any database, ends. */
const TRANSACTIONS = 'SELECT txid_current_snapshot()::text';

/** The server listens a moment before it takes logins. */
const STARTING_UP = '57P03';

/** A server's databases as one store. Each needs a connection of its own. */
export class PostgresServer implements Store<PostgresTable> {
  private readonly databases = new Map<string, PostgresDatabase>();
  private latest?: { transactions: string; tables: PostgresTable[] };

  private constructor(
    private readonly first: PostgresDatabase,
    private readonly connect: (database: string) => Promise<PostgresDatabase>,
  ) {
    this.databases.set(first.name, first);
  }

  static async open(address: Address, credentials: Credentials): Promise<PostgresServer> {
    const connect = (database: string): Promise<PostgresDatabase> =>
      PostgresDatabase.open(address, { ...credentials, database });
    for (const deadline = Date.now() + CONNECT_LIMIT_MS; ; await sleep(100)) {
      try {
        return new PostgresServer(await connect(credentials.database ?? 'postgres'), connect);
      } catch (error) {
        if (codeOf(error) !== STARTING_UP || Date.now() > deadline) throw error;
      }
    }
  }

  async describe(): Promise<ServerFacts> {
    const settings = new Map(await this.first.select<[string, string]>(SETTINGS));
    const folder = settings.get('data_directory');
    const sizes = await this.inEach((database) => database.bytes());
    return {
      port: Number(settings.get('port')),
      dataPaths: folder === undefined ? null : [folder],
      bytes: sizes.reduce((sum, bytes) => sum + bytes, 0),
    };
  }

  async tables(): Promise<PostgresTable[]> {
    const transactions = String(await this.first.select(TRANSACTIONS));
    if (this.latest?.transactions === transactions) return this.latest.tables;
    const tables = (await this.inEach((database) => database.tables())).flat();
    this.latest = { transactions, tables };
    return tables;
  }

  rows(table: PostgresTable): AsyncIterable<StoredRow[]> {
    const database = this.databases.get(table.database);
    if (!database) throw new Error(`the database ${table.database} is gone`);
    return database.rows(table);
  }

  async counters(): Promise<Counters> {
    const each = await this.inEach((database) => database.counters());
    return new Map(each.flatMap((counters) => [...counters]));
  }

  async restore(repairs: Repair<PostgresTable>[]): Promise<void> {
    await this.inEach((database) =>
      database.repair(repairs.filter(({ table }) => table.database === database.name)),
    );
  }

  async rewind(counters: Counters): Promise<void> {
    await this.inEach((database) => database.rewind(counters));
  }

  async close(): Promise<void> {
    await Promise.all([...this.databases.values()].map((database) => database.close()));
  }

  private async inEach<T>(work: (database: PostgresDatabase) => Promise<T>): Promise<T[]> {
    const present: PostgresDatabase[] = [];
    for (const [name] of await this.first.select<[string]>(DATABASES)) {
      const database = this.databases.get(name) ?? (await this.connect(name));
      this.databases.set(name, database);
      present.push(database);
    }
    return Promise.all(present.map(work));
  }
}
