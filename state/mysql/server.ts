import { once } from 'node:events';
import {
  type Connection,
  createConnection,
  type ResultSetHeader,
  type RowDataPacket,
} from 'mysql2';
import { codeOf } from '../../wire/errors';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { batchesOf, type SqlColumn, type SqlTable, sqlTable } from '../sql-table';
import { BATCH_BYTES, BATCH_ROWS, CONNECT_LIMIT_MS, HOST_NAME_FILE, LOCK_LIMIT_MS } from '../store';
import type { Counters, Hold, Membership, Repair, ServerFacts } from '../store';
import type { SinceSnapshot, Store, StoredRow, StoreObject, Witness } from '../store';
import {
  hastening,
  insert,
  quoted,
  remove,
  selectAll,
  sizeOf,
  valueOf,
  versionOf,
} from './statements';

/** The versioned comment is MySQL 8's alone, which otherwise caches AUTO_INCREMENT for a day. */
const SESSION = `
  SET time_zone = '+00:00', sql_mode = 'NO_AUTO_VALUE_ON_ZERO', foreign_key_checks = 0,
    autocommit = 1, lock_wait_timeout = ${LOCK_LIMIT_MS / 1000},
    innodb_lock_wait_timeout = ${LOCK_LIMIT_MS / 1000}
    /*!80000 , information_schema_stats_expiry = 0 */;
  SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED`;

const OWN_SCHEMAS = `table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')`;

/** These engines keep their rows on another server. */
const OWN_TABLES = `information_schema.tables WHERE ${OWN_SCHEMAS}
  AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
  AND engine NOT IN ('FEDERATED', 'CONNECT', 'SPIDER', 'S3')`;

const COLUMNS = `
  SELECT table_schema, table_name, column_name, data_type, column_key, extra
  FROM information_schema.columns WHERE ${OWN_SCHEMAS} ORDER BY ordinal_position`;

const OBJECTS = `
  SELECT 'database', table_schema, NULL
  FROM (SELECT schema_name AS table_schema FROM information_schema.schemata) s WHERE ${OWN_SCHEMAS}
  UNION ALL
  SELECT IF(table_type = 'VIEW', 'view', 'table'), table_schema, table_name
  FROM information_schema.tables WHERE ${OWN_SCHEMAS} AND table_type <> 'TEMPORARY'`;

const TRANSACTIONS = `
  SELECT trx_id, 'open transaction' FROM information_schema.innodb_trx
  WHERE trx_query IS NULL AND trx_rows_modified + trx_rows_locked > 0`;

const NAMED_LOCKS = `
  SELECT CONCAT(owner_thread_id, ' ', object_name), CONCAT('lock ', object_name)
  FROM performance_schema.metadata_locks
  WHERE object_type = 'USER LEVEL LOCK' AND lock_status = 'GRANTED'`;

interface MysqlObject extends StoreObject {
  dropping: string;
}

const STATEMENTS_IN_A_QUERY = 100;

const sqlNameOf = (schema: string, name: string): string => `${quoted(schema)}.${quoted(name)}`;

/** MySQL or MariaDB, with all the databases that the user can see. */
export class MysqlServer implements Store<SqlTable, MysqlObject> {
  /** An open transaction kept a counter from being set back, and may never end. */
  private wasBlocked = false;

  private constructor(private readonly connection: Connection) {}

  static async open(address: Address, { user, password }: Credentials): Promise<MysqlServer> {
    const connection = createConnection({
      ...address,
      user: user ?? 'root',
      password,
      // MySQL 8's login needs this without TLS. The way to the server never leaves the machine.
      allowPublicKeyRetrieval: true,
      charset: 'utf8mb4',
      connectTimeout: CONNECT_LIMIT_MS,
      multipleStatements: true,
      rowsAsArray: true,
      typeCast: (field) => field.string('utf8'),
    });
    // The next query reports a lost connection.
    connection.on('error', () => {});
    const server = new MysqlServer(connection);
    try {
      await once(connection, 'connect');
      await server.query(SESSION);
    } catch (error) {
      connection.destroy();
      throw error;
    }
    return server;
  }

  async describe(): Promise<ServerFacts> {
    const [[port, folder, bytes]] = (await this.query(
      `SELECT @@port, @@datadir, (SELECT SUM(data_length) FROM ${OWN_TABLES})`,
    )) as [[string, string, string | null]];
    return { port: Number(port), dataPaths: [folder], bytes: Number(bytes) };
  }

  async witness(): Promise<Witness> {
    return { path: HOST_NAME_FILE, text: String(await this.query('SELECT @@hostname')) };
  }

  async tables(): Promise<SqlTable[]> {
    const names = await this.query<[string, string]>(
      `SELECT table_schema, table_name FROM ${OWN_TABLES}`,
    );
    if (names.length === 0) return [];
    const columns = await this.columns();
    const tables = names.map(([schema, name]) => {
      const sql = sqlNameOf(schema, name);
      return { id: sql, sql, name, columns: columns.get(sql) ?? [] };
    });
    const versions = new Map(
      await this.query<[string, string]>(tables.map(versionOf).join(' UNION ALL ')),
    );
    return tables.map((table) =>
      sqlTable({ ...table, version: versions.get(table.sql) ?? null }, valueOf),
    );
  }

  async *rows(table: SqlTable): AsyncIterable<StoredRow[]> {
    let batch: StoredRow[] = [];
    let bytes = 0;
    for await (const cells of this.connection.query(selectAll(table)).stream()) {
      const row = JSON.stringify(cells);
      bytes += row.length;
      if (batch.push(row) < BATCH_ROWS && bytes < BATCH_BYTES) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
    yield batch;
  }

  async sizeOf(table: SqlTable): Promise<{ rows: number; bytes: number }> {
    const [[rows, bytes] = []] = await this.query<string[]>(sizeOf(table));
    return { rows: Number(rows), bytes: Number(bytes) };
  }

  async objects(): Promise<MysqlObject[]> {
    const listed = await this.query<[string, string, string | null]>(OBJECTS);
    return listed.map(([type, schema, name]) => {
      const id = name === null ? quoted(schema) : sqlNameOf(schema, name);
      const within = name === null ? [] : [quoted(schema)];
      return {
        id,
        noun: `${type} ${name ?? schema}`,
        within,
        dropping: `DROP ${type} IF EXISTS ${id}`,
      };
    });
  }

  async drop(objects: MysqlObject[]): Promise<void> {
    for (const { dropping } of objects) await this.query(dropping);
  }

  async holds(): Promise<Hold[]> {
    const holds: Hold[] = [];
    for (const query of [TRANSACTIONS, NAMED_LOCKS]) {
      const found = await this.query<[string, string]>(query).catch(ifRefused);
      holds.push(...found.map(([id, noun]) => ({ id, noun })));
    }
    return holds;
  }

  /** A replica's group is its source's id. */
  async membership(): Promise<Membership> {
    const status = { sql: 'SHOW REPLICA STATUS', rowsAsArray: false };
    const [[replica]] = await this.connection.promise().query<RowDataPacket[]>(status);
    const source: unknown = replica?.Source_Server_Id ?? replica?.Master_Server_Id;
    return {
      group: String(source ?? (await this.query('SELECT @@server_id'))),
      isCopy: Boolean(replica),
    };
  }

  async counters(): Promise<Counters> {
    const found = await this.query<[string, string, string]>(
      `SELECT table_schema, table_name, auto_increment FROM ${OWN_TABLES} AND auto_increment > 0`,
    );
    return new Map(found.map(([schema, name, next]) => [sqlNameOf(schema, name), next]));
  }

  async restore(repairs: Repair<SqlTable>[]): Promise<void> {
    await this.write([
      ...repairs.flatMap((repair) => repair.remove.map((row) => remove(repair.table, row))),
      ...repairs.flatMap((repair) => repair.insert.map((row) => insert(repair.table, row))),
    ]);
  }

  async hasten([name, ...columns]: string[], since: SinceSnapshot<SqlTable>): Promise<boolean> {
    let hastened = 0;
    for (const table of since.tables.filter((it) => it.name.toLowerCase() === name)) {
      const due = table.columns.filter((it) => columns.includes(it.name.toLowerCase()));
      const rows = await since.rowsAddedTo(table);
      for (const sql of due.flatMap((it) => rows.flatMap((row) => hastening(table, it, row)))) {
        hastened += (await this.connection.promise().query<ResultSetHeader>(sql))[0].affectedRows;
      }
    }
    return hastened > 0;
  }

  async close(): Promise<void> {
    this.connection.destroy();
  }

  private async query<T = unknown>(sql: string): Promise<T[]> {
    const [rows] = await this.connection.promise().query(sql);
    return rows as T[];
  }

  private async columns(): Promise<Map<string, SqlColumn[]>> {
    type Described = [string, string, string, string, string, string];
    const columns = new Map<string, SqlColumn[]>();
    for (const [schema, table, name, type, key, extra] of await this.query<Described>(COLUMNS)) {
      const sql = sqlNameOf(schema, table);
      const isGenerated = /(VIRTUAL|STORED) GENERATED/.test(extra);
      const column = { name, type, isKey: key === 'PRI', isGenerated };
      columns.set(sql, [...(columns.get(sql) ?? []), column]);
    }
    return columns;
  }

  private async write(statements: string[]): Promise<void> {
    if (statements.length === 0) return;
    try {
      for (const batch of batchesOf(['BEGIN', ...statements, 'COMMIT'], STATEMENTS_IN_A_QUERY)) {
        await this.query(batch.join(';\n'));
      }
    } catch (error) {
      await this.query('ROLLBACK');
      throw error;
    }
  }

  /** ALTER TABLE waits for every transaction that has so much as read the table. */
  async rewind(counters: Counters): Promise<void> {
    if (this.wasBlocked && (await this.mayHaveTransactions())) return;
    this.wasBlocked = false;
    try {
      for (const [sql, next] of await this.counters()) {
        // MySQL lists no counter for a table that has never had a row.
        const wanted = counters.get(sql) ?? '1';
        if (wanted !== next) await this.query(`ALTER TABLE ${sql} AUTO_INCREMENT = ${wanted}`);
      }
    } catch (error) {
      if (codeOf(error) !== 'ER_LOCK_WAIT_TIMEOUT') throw error;
      this.wasBlocked = true;
    }
  }

  private mayHaveTransactions(): Promise<boolean> {
    return this.query('SELECT 1 FROM information_schema.innodb_trx LIMIT 1').then(
      (open) => open.length > 0,
      // Only a user with the PROCESS privilege may ask.
      () => true,
    );
  }
}

/** The server answered, but the user lacks the privilege, or it keeps no such list. */
function ifRefused(error: unknown): never[] {
  if (codeOf(error)?.startsWith('ER_')) return [];
  throw error;
}
