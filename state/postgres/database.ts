import { Client, escapeIdentifier } from 'pg';
import { codeOf } from '../../wire/errors';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { batchesOf, type SqlTable, sqlTable } from '../sql-table';
import { BATCH_BYTES, BATCH_ROWS, CONNECT_LIMIT_MS, LOCK_LIMIT_MS } from '../store';
import type { Counters, Repair, RewrittenRows, StoredRow, StoreObject } from '../store';
import { MOST_BYTES, TooLarge } from '../tracking/limits';
import { BYTES, CATALOG_VERSION, type CatalogTable, OBJECTS, SEQUENCES, TABLES } from './catalog';
import { digestOf } from '../values';
import { asTable, insert, nextValueOf, remove, selectAll, selectSince } from './statements';
import { hastening, sizeOf, versionOf } from './statements';
import { valueOf } from './values';

export interface PostgresTable extends SqlTable, Pick<CatalogTable, 'oid' | 'view'> {
  database: string;
  /** When it was listed: the server's life, and the oldest transaction that had not ended. */
  listedAt?: { life: string; horizon: string };
}

export interface PostgresObject extends StoreObject {
  database: string;
  /** Absent for the database itself. */
  dropping?: string;
}

interface Catalog {
  version: string;
  tables: PostgresTable[];
  objects: PostgresObject[];
  sequences: [sql: string, increment: string][];
}

/**
 * They fix how values are written. With `row_security` off, a policy is an error and no filter. They
 * are given at login, since a pooler would pass a SET on to a session that the app uses next.
 */
const SESSION = [
  ...['default_transaction_read_only=on', `lock_timeout=${LOCK_LIMIT_MS}`, 'statement_timeout=0'],
  ...['TimeZone=UTC', 'DateStyle=ISO', 'bytea_output=hex', 'extra_float_digits=3'],
  ...['row_security=off', 'synchronize_seqscans=off', 'synchronous_commit=off', 'jit=off'],
];

const LOCK_NOT_AVAILABLE = '55P03';
const TABLES_IN_A_QUERY = 200;
const WIDEST_REWRITTEN = 128 * 1024;

/** By its version, which starts with its number of rows. */
const isEmpty = ({ version }: PostgresTable): boolean => /^(0 |unfilled)/.test(version ?? '');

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
      options: SESSION.map((setting) => `-c ${setting}`).join(' '),
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
    });
    // The next query reports a lost connection.
    client.on('error', () => {});
    try {
      await client.connect();
    } catch (error) {
      await client.end();
      throw error;
    }
    return new PostgresDatabase(database, client);
  }

  async select<T extends string[]>(text: string, name?: string): Promise<T[]> {
    return (await this.client.query<T>({ text, name, rowMode: 'array' })).rows as T[];
  }

  /** For a query that is asked at every look. Planning it takes longer than running it. */
  selectOften<T extends string[]>(text: string): Promise<T[]> {
    return this.select(text, digestOf(Buffer.from(text)));
  }

  async bytes(): Promise<number> {
    return Number((await this.select(BYTES))[0]?.[0]);
  }

  /** As of the latest `tables`. */
  get objects(): PostgresObject[] {
    const itself = {
      id: this.name,
      noun: `database ${this.name}`,
      within: [],
      database: this.name,
    };
    return [itself, ...(this.known?.objects ?? [])];
  }

  async tables(): Promise<PostgresTable[]> {
    const { tables } = await this.catalog();
    const readable = tables.filter(({ view }) => view !== 'unfilled');
    const versions = await this.selectPairs(readable.map(({ sql }) => versionOf(sql)));
    return tables.map((table) => ({ ...table, version: versions.get(table.sql) ?? 'unfilled' }));
  }

  async sizeOf(table: PostgresTable): Promise<{ rows: number; bytes: number; widest: number }> {
    const [sizes = []] = isEmpty(table) ? [] : await this.select(sizeOf(table));
    const [rows = 0, bytes = 0, widest = 0] = sizes.map(Number);
    return { rows, bytes, widest };
  }

  async *rows(table: PostgresTable): AsyncIterable<StoredRow[]> {
    if (isEmpty(table)) return;
    const { bytes, widest } = await this.sizeOf(table);
    if (bytes > MOST_BYTES) throw new TooLarge();
    const count = Math.min(BATCH_ROWS, Math.ceil(BATCH_BYTES / widest));
    try {
      await this.client.query(`BEGIN; DECLARE rows NO SCROLL CURSOR FOR ${selectAll(table)}`);
      for (let more = true; more;) {
        const batch = await this.select<[StoredRow]>(`FETCH ${count} FROM rows`);
        more = batch.length === count;
        yield batch.map(([row]) => row);
      }
    } finally {
      await this.client.query('ROLLBACK');
    }
  }

  async rewrittenRows(table: PostgresTable, earlier: PostgresTable): Promise<RewrittenRows | null> {
    const { listedAt, oid } = earlier;
    const isSame = oid === table.oid && listedAt?.life === table.listedAt?.life;
    if (!listedAt || !isSame || !table.columns.some(({ isKey }) => isKey)) return null;
    const query = selectSince(table, listedAt.horizon, BATCH_ROWS, WIDEST_REWRITTEN);
    const [count, ...rows] = (await this.select(query)).map(([, text]) => text);
    const areAll = rows.length < BATCH_ROWS && rows.every((row) => typeof row === 'string');
    return areAll ? { rows, otherCount: Number(count) } : null;
  }

  drop(objects: PostgresObject[]): Promise<void> {
    return this.write(objects.flatMap(({ dropping }) => dropping ?? []));
  }

  /** Another one. It cannot be done in a transaction, or while the app is connected to it. */
  async dropDatabase(name: string): Promise<void> {
    await this.client.query('SET default_transaction_read_only = off');
    await this.client.query(`DROP DATABASE IF EXISTS ${escapeIdentifier(name)} WITH (FORCE)`);
    await this.client.query('SET default_transaction_read_only = on');
  }

  async counters(): Promise<Counters> {
    return new Map([...(await this.nextValues())].map(([sql, next]) => [this.idOf(sql), next]));
  }

  /** As a replica would, so that neither triggers nor foreign keys react. That needs a superuser. */
  async repair(repairs: Repair<PostgresTable>[]): Promise<void> {
    if (repairs.length === 0) return;
    await this.write([
      'SET LOCAL session_replication_role = replica',
      ...repairs.flatMap(({ table, original, ...rows }) => {
        const statements = [
          ...rows.remove.map((row) => remove(table, row)),
          ...rows.insert.map((row) => insert(table, row)),
        ];
        return table.view
          ? asTable(table.oid, statements, original?.view !== 'unfilled')
          : statements;
      }),
    ]);
  }

  /** RESTART, unlike `setval`, also drops the values that other sessions have cached. */
  async rewind(counters: Counters): Promise<void> {
    const statements = [...(await this.nextValues())].flatMap(([sql, next]) => {
      const wanted = counters.get(this.idOf(sql)) ?? next;
      return wanted === next ? [] : `ALTER SEQUENCE ${sql} RESTART WITH ${wanted}`;
    });
    await this.write(statements).catch((error: unknown) => {
      // An open transaction has drawn a number, which must not be given out again.
      if (codeOf(error) !== LOCK_NOT_AVAILABLE) throw error;
    });
  }

  /** Sets times that lie ahead to now, in the rows that have been written since it was listed. */
  async hasten(table: PostgresTable, names: string[]): Promise<boolean> {
    const { listedAt, columns } = table;
    const due = columns.find(
      ({ name, type }) => names.includes(name.toLowerCase()) && type.startsWith('timestamp'),
    );
    if (!due || !listedAt) return false;
    const { select, update } = hastening(table, due.name, listedAt.horizon);
    if ((await this.select(select)).length === 0) return false;
    await this.write([update]);
    return true;
  }

  close(): Promise<void> {
    return this.client.end();
  }

  private idOf(sql: string): string {
    return `${this.name}/${sql}`;
  }

  private async catalog(): Promise<Catalog> {
    const version = (await this.selectOften(CATALOG_VERSION))[0]?.[0] ?? '';
    if (this.known?.version === version) return this.known;
    const tables = (await this.select<[string]>(TABLES)).map(([json]) => this.tableOf(json));
    const objects = (await this.select(OBJECTS)).map((row) => this.objectOf(row));
    const sequences = await this.select<Catalog['sequences'][number]>(SEQUENCES);
    return (this.known = { version, tables, objects, sequences });
  }

  private tableOf(json: string): PostgresTable {
    const listed = JSON.parse(json) as CatalogTable;
    const table = sqlTable({ ...listed, id: this.idOf(listed.sql), version: null }, valueOf);
    // A view has no key. A row that a refresh replaces is best read as an update.
    const keyOf = listed.view ? () => '' : table.keyOf;
    return { ...listed, ...table, keyOf, database: this.name };
  }

  private objectOf([type, sql, schema, name]: string[]): PostgresObject {
    const isInOwnSchema = schema && schema !== 'public';
    return {
      id: this.idOf(`${type} ${sql}`),
      noun: name ? `${type} ${name.replaceAll('"', '')}` : undefined,
      within: isInOwnSchema ? [this.name, this.idOf(`schema ${schema}`)] : [this.name],
      database: this.name,
      dropping: `DROP ${type} IF EXISTS ${sql} CASCADE`,
    };
  }

  private async nextValues(): Promise<Map<string, string>> {
    const { sequences } = this.known ?? (await this.catalog());
    return this.selectPairs(sequences.map(([sql, increment]) => nextValueOf(sql, increment)));
  }

  private async selectPairs(queries: string[]): Promise<Map<string, string>> {
    const pairs: [string, string][] = [];
    for (const batch of batchesOf(queries, TABLES_IN_A_QUERY)) {
      pairs.push(...(await this.selectOften<[string, string]>(batch.join(' UNION ALL '))));
    }
    return new Map(pairs);
  }

  private async write(statements: string[]): Promise<void> {
    if (statements.length === 0) return;
    try {
      await this.client.query(['BEGIN READ WRITE', ...statements, 'COMMIT'].join(';\n'));
    } catch (error) {
      await this.client.query('ROLLBACK');
      throw error;
    }
  }
}
