import { Client } from 'pg';
import { codeOf } from '../../wire/errors';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { batchesOf, type SqlColumn, type SqlTable, sqlTable } from '../sql-table';
import { BATCH_ROWS, CONNECT_LIMIT_MS, LOCK_LIMIT_MS } from '../store';
import type { Counters, Repair, StoredRow } from '../store';
import { BYTES, CATALOG_VERSION, SEQUENCES, TABLES } from './catalog';
import { insert, nextValueOf, remove, selectAll, versionOf } from './statements';
import { valueOf } from './values';

export interface PostgresTable extends SqlTable {
  database: string;
}

interface Catalog {
  version: string;
  tables: [sql: string, name: string, columns: string][];
}

/** They fix how values are written. With `row_security` off, a policy is an error and no filter. */
const SESSION = `
  SET default_transaction_read_only = on; SET lock_timeout = ${LOCK_LIMIT_MS};
  SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex'; SET extra_float_digits = 3;
  SET row_security = off; SET synchronize_seqscans = off; SET synchronous_commit = off; SET jit = off`;

const LOCK_NOT_AVAILABLE = '55P03';
const TABLES_IN_A_QUERY = 200;

/** One connection, to one database. */
export class PostgresDatabase {
  private known?: Catalog;

  private constructor(
    readonly name: string,
    private readonly client: Client,
  ) {}

  static async open(
    address: Address,
    { user = 'postgres', password = '', database }: Credentials & { database: string },
  ): Promise<PostgresDatabase> {
    const client = new Client({
      ...address,
      user,
      // As a function, so that an empty one is not replaced by the developer's PGPASSWORD.
      password: () => password,
      database,
      ssl: false,
      application_name: 'heckler',
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
    });
    // The next query reports a lost connection.
    client.on('error', () => {});
    try {
      await client.connect();
      await client.query(SESSION);
    } catch (error) {
      await client.end();
      throw error;
    }
    return new PostgresDatabase(database, client);
  }

  async select<T extends string[]>(text: string): Promise<T[]> {
    return (await this.client.query<T>({ text, rowMode: 'array' })).rows as T[];
  }

  async bytes(): Promise<number> {
    return Number((await this.select(BYTES))[0]?.[0]);
  }

  async tables(): Promise<PostgresTable[]> {
    const { tables } = await this.catalog();
    const versions = await this.selectPairs(tables.map(([sql]) => versionOf(sql)));
    return tables.map(([sql, name, columnsJson]) => {
      const columns = JSON.parse(columnsJson) as SqlColumn[];
      const version = versions.get(sql) ?? null;
      const table = sqlTable({ id: this.idOf(sql), name, sql, columns, version }, valueOf);
      return { ...table, database: this.name };
    });
  }

  async *rows(table: PostgresTable): AsyncIterable<StoredRow[]> {
    try {
      await this.client.query(`BEGIN; DECLARE rows NO SCROLL CURSOR FOR ${selectAll(table)}`);
      for (let more = true; more;) {
        const batch = await this.select<[StoredRow]>(`FETCH ${BATCH_ROWS} FROM rows`);
        more = batch.length === BATCH_ROWS;
        yield batch.map(([row]) => row);
      }
    } finally {
      await this.client.query('ROLLBACK');
    }
  }

  async counters(): Promise<Counters> {
    return new Map([...(await this.nextValues())].map(([sql, next]) => [this.idOf(sql), next]));
  }

  /** As a replica would, so that neither triggers nor foreign keys react. That needs a superuser. */
  async repair(repairs: Repair<PostgresTable>[]): Promise<void> {
    if (repairs.length === 0) return;
    await this.write([
      'SET LOCAL session_replication_role = replica',
      ...repairs.flatMap((repair) => repair.remove.map((row) => remove(repair.table, row))),
      ...repairs.flatMap((repair) => repair.insert.map((row) => insert(repair.table, row))),
    ]);
  }

  /** RESTART, unlike `setval`, also drops the values that other sessions have cached. */
  async rewind(counters: Counters): Promise<void> {
    const statements = [...(await this.nextValues())].flatMap(([sql, next]) => {
      const wanted = counters.get(this.idOf(sql)) ?? next;
      return wanted === next ? [] : `ALTER SEQUENCE ${sql} RESTART WITH ${wanted}`;
    });
    if (statements.length === 0) return;
    await this.write(statements).catch((error: unknown) => {
      // An open transaction has drawn a number, which must not be given out again.
      if (codeOf(error) !== LOCK_NOT_AVAILABLE) throw error;
    });
  }

  close(): Promise<void> {
    return this.client.end();
  }

  private idOf(sql: string): string {
    return `${this.name}/${sql}`;
  }

  private async catalog(): Promise<Catalog> {
    const version = (await this.select(CATALOG_VERSION))[0]?.[0] ?? '';
    if (this.known?.version === version) return this.known;
    const tables = await this.select<Catalog['tables'][number]>(TABLES);
    return (this.known = { version, tables });
  }

  private async nextValues(): Promise<Map<string, string>> {
    const sequences = await this.select<[sql: string, increment: string]>(SEQUENCES);
    return this.selectPairs(sequences.map(([sql, increment]) => nextValueOf(sql, increment)));
  }

  private async selectPairs(queries: string[]): Promise<Map<string, string>> {
    const pairs: [string, string][] = [];
    for (const batch of batchesOf(queries, TABLES_IN_A_QUERY)) {
      pairs.push(...(await this.select<[string, string]>(batch.join(' UNION ALL '))));
    }
    return new Map(pairs);
  }

  private async write(statements: string[]): Promise<void> {
    try {
      await this.client.query(['BEGIN READ WRITE', ...statements, 'COMMIT'].join(';\n'));
    } catch (error) {
      await this.client.query('ROLLBACK');
      throw error;
    }
  }
}
