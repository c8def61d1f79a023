// What each kind of store provides. Snapshots, comparing and restoring are built on this alone.
import type { Address } from '../wire/store-site';
import type { Credentials, CredentialSources } from './credentials';

/** A row, document or key with its value, as text from which the store can put it back exactly. */
export type StoredRow = string;

/** A row as plain JSON. */
export type RowFields = Record<string, unknown>;

/** A table, a collection, or the keys of one Redis database. It holds no connection. */
export interface Table {
  /** Unique within the store. */
  id: string;
  name: string;
  /** The primary key's field, if it is a single one. */
  idField?: string;
  /** Its rows are unrelated, and each is named by its `idField`. */
  isKeyspace?: boolean;
  /** Changes whenever the rows do. Null where the store cannot tell. */
  version: string | null;
  /** Changes whenever rows that were read earlier would no longer fit. */
  layout: string;
  /** The same for all versions of one row. */
  keyOf(row: StoredRow): string;
  decode(row: StoredRow): RowFields;
  /** The store would by now have removed this row by itself. */
  hasExpired?(row: StoredRow): boolean;
}

/** What puts one table back: first the removals, then the insertions. */
export interface Repair<T extends Table = Table> {
  table: T;
  remove: StoredRow[];
  insert: StoredRow[];
}

/** The keys whose rows may have changed, and the rows that they have now. */
export interface TouchedRows {
  keys: Set<string>;
  rows: StoredRow[];
}

/** The next value of each sequence or auto-increment column. */
export type Counters = Map<string, string>;

export interface ServerFacts {
  /** The port that the server itself listens on, which a tunnel's need not be. */
  port: number | null;
  /** The files or folders that it keeps its data in. Null if it does not say. */
  dataPaths: string[] | null;
  bytes: number;
}

/** An open store. Only `restore` and `rewind` write. */
export interface Store<T extends Table = Table> {
  describe(): Promise<ServerFacts>;
  tables(): Promise<T[]>;
  /** In batches, and in much the same order each time. */
  rows(table: T): AsyncIterable<StoredRow[]>;
  /** Since the same table was listed `earlier`. Null where only reading every row can tell. */
  touchedRows?(table: T, earlier: T): Promise<TouchedRows | null>;
  counters?(): Promise<Counters>;
  /** Gives up soon on a lock, since a fault can leave a transaction open. */
  restore(repairs: Repair<T>[]): Promise<void>;
  /** Sets the counters back, unless an open transaction may have drawn from them. */
  rewind?(counters: Counters): Promise<void>;
  close(): Promise<void>;
}

export interface StoreKind {
  /** The protocol of the calls that its clients make. */
  protocol: string;
  /** An app must create its tables before it can use them. */
  hasSchema?: boolean;
  /** Matches the name of its server's process. */
  program: RegExp;
  /** Harmless first bytes, to which its server gives an answer like no other's. */
  probe: Buffer;
  recognises(answer: Buffer): boolean;
  /** The logins to try, the most powerful first. */
  credentials(sources: CredentialSources): Credentials[];
  open(address: Address, credentials: Credentials): Promise<Store>;
}

export const BATCH_ROWS = 1000;
export const CONNECT_LIMIT_MS = 15_000;
export const LOCK_LIMIT_MS = 1000;
