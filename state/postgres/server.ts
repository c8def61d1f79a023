import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../wire/errors';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { CONNECT_LIMIT_MS } from '../store';
import type { Counters, Hold, Membership, Repair, RewrittenRows } from '../store';
import type { ServerFacts, SinceSnapshot, Store, StoredRow, Witness } from '../store';
import { HOLDS, tablesLockedBy } from './catalog';
import { PostgresDatabase, type PostgresObject, type PostgresTable } from './database';

const DATABASES = `
  SELECT datname FROM pg_database
  WHERE datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT')`;

/** A user who may not see `data_directory` gets no row for it. */
const SETTINGS = `SELECT name, setting FROM pg_settings WHERE name IN ('port', 'data_directory')`;

/** The first stays the same until a transaction that has written, in any database, ends. */
const TRANSACTIONS = `
  SELECT txid_current_snapshot()::text, pg_postmaster_start_time()::text,
    (txid_snapshot_xmin(txid_current_snapshot()) % 4294967296)::text`;

/** It says when the server started, and as which process. Only a superuser may read it. */
const PID_FILE = `
  SELECT current_setting('data_directory') || '/postmaster.pid', pg_read_file('postmaster.pid')`;

const MEMBERSHIP =
  'SELECT system_identifier::text, pg_is_in_recovery()::text FROM pg_control_system()';

/** The server listens a moment before it takes logins. */
const STARTING_UP = '57P03';

/** A server's databases as one store. Each needs a connection of its own. */
export class PostgresServer implements Store<PostgresTable, PostgresObject> {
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

  async witness(): Promise<Witness> {
    const [[path = '', text = ''] = []] = await this.first.select(PID_FILE);
    return { path, text };
  }

  async tables(): Promise<PostgresTable[]> {
    const [[transactions = '', life = '', horizon = ''] = []] =
      await this.first.selectOften(TRANSACTIONS);
    if (this.latest?.transactions === transactions) return this.latest.tables;
    const listed = await this.inEach((database) => database.tables());
    const tables = listed.flat().map((table) => ({ ...table, listedAt: { life, horizon } }));
    this.latest = { transactions, tables };
    return tables;
  }

  rows(table: PostgresTable): AsyncIterable<StoredRow[]> {
    return this.databaseOf(table).rows(table);
  }

  sizeOf(table: PostgresTable): Promise<{ rows: number; bytes: number }> {
    return this.databaseOf(table).sizeOf(table);
  }

  rewrittenRows(table: PostgresTable, earlier: PostgresTable): Promise<RewrittenRows | null> {
    return this.databaseOf(table).rewrittenRows(table, earlier);
  }

  async objects(): Promise<PostgresObject[]> {
    return [...this.databases.values()].flatMap(({ objects }) => objects);
  }

  async drop(objects: PostgresObject[]): Promise<void> {
    for (const { database } of objects.filter(({ dropping }) => !dropping)) {
      await this.forget(database);
      await this.first.dropDatabase(database);
    }
    await this.inEach((it) => it.drop(objects.filter(({ database }) => database === it.name)));
  }

  async holds(): Promise<Hold[]> {
    const holds: Hold[] = [];
    for (const [id = '', database = '', detail] of await this.first.selectOften(HOLDS)) {
      if (id.startsWith('lock')) holds.push({ id, noun: `lock ${detail}` });
      else {
        const tables = await this.databases.get(database)?.select(tablesLockedBy(Number(detail)));
        holds.push({
          id,
          noun: `open transaction${tables?.length ? ` on ${tables.join(', ')}` : ''}`,
        });
      }
    }
    return holds;
  }

  async membership(): Promise<Membership> {
    const [[group = '', isCopy] = []] = await this.first.select(MEMBERSHIP);
    return { group, isCopy: isCopy === 'true' };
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

  async hasten(
    [name, ...columns]: string[],
    since: SinceSnapshot<PostgresTable>,
  ): Promise<boolean> {
    const tables = since.tables.filter((table) =>
      [table.part, table.name.replace(/^.*\./, '')].some((it) => it?.toLowerCase() === name),
    );
    let hasHastened = false;
    for (const table of tables) {
      if (await this.databaseOf(table).hasten(table, columns)) hasHastened = true;
    }
    return hasHastened;
  }

  async close(): Promise<void> {
    await Promise.all([...this.databases.values()].map((database) => database.close()));
  }

  private databaseOf({ database: name }: PostgresTable): PostgresDatabase {
    const database = this.databases.get(name);
    if (!database) throw new Error(`the database ${name} is gone`);
    return database;
  }

  private async forget(name: string): Promise<void> {
    await this.databases.get(name)?.close();
    this.databases.delete(name);
  }

  private async inEach<T>(work: (database: PostgresDatabase) => Promise<T>): Promise<T[]> {
    const present: PostgresDatabase[] = [];
    for (const [name] of await this.first.selectOften<[string]>(DATABASES)) {
      const database = this.databases.get(name) ?? (await this.connect(name));
      this.databases.set(name, database);
      present.push(database);
    }
    for (const [name, it] of this.databases) if (!present.includes(it)) await this.forget(name);
    return Promise.all(present.map(work));
  }
}
