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
  /** By column, the table that its foreign key points at. Absent if none is declared. */
  references?: Record<string, string>;
  /** Its rows are unrelated, and each is named by its `idField`. */
  isKeyspace?: boolean;
  /** Its own name without its schema. `name` is another if it is a partition. */
  part?: string;
  /** An extension made it, to hold some of the rows of the table whose name it bears. */
  isByExtension?: boolean;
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
  /** The same table at the snapshot, if it was there. */
  original?: T;
  remove: StoredRow[];
  insert: StoredRow[];
}

/** The keys whose rows may have changed, and the rows that they have now. */
export interface TouchedRows {
  keys: Set<string>;
  rows: StoredRow[];
}

/** The rows that may have been written since a listing, and how many others there are. */
export interface RewrittenRows {
  rows: StoredRow[];
  otherCount: number;
}

/** A database, a schema, a table or the like, which an app may create while it serves a request. */
export interface StoreObject {
  /** Unique within the store. */
  id: string;
  /** `schema acme`. Absent for what only supports others, as an index or a type does. */
  noun?: string;
  /** The ids of the objects that it is part of. */
  within: string[];
}

/** A transaction that has written, or a lock that a session has asked for by name. */
export interface Hold {
  /** The same for as long as one session has it. */
  id: string;
  /** `open transaction on accounts`, `lock 42`. */
  noun: string;
}

/** A server's place among those that keep copies of the same data. */
export interface Membership {
  /** The same for all of them. */
  group: string;
  isCopy: boolean;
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

/** A file on the server's own machine, and text in it that another machine's would lack. */
export interface Witness {
  path: string;
  text: string;
}

/** What tells the jobs of an execution from those that were there before it. */
export interface SinceSnapshot<T extends Table = Table> {
  /** As they were listed for the snapshot. */
  tables: T[];
  rowsAddedTo(table: T): Promise<StoredRow[]>;
}

/** An open store. Only `restore`, `drop`, `rewind` and `hasten` write. */
export interface Store<T extends Table = Table, O extends StoreObject = StoreObject> {
  describe(): Promise<ServerFacts>;
  witness?(): Promise<Witness>;
  tables(): Promise<T[]>;
  /** As text, for a store whose `describe` gives what is on disk, which may be compressed. */
  sizeOf?(table: T): Promise<{ rows: number; bytes: number }>;
  /** In batches, and in much the same order each time. */
  rows(table: T): AsyncIterable<StoredRow[]>;
  /** Since the same table was listed `earlier`. Null where only reading every row can tell. */
  touchedRows?(table: T, earlier: T): Promise<TouchedRows | null>;
  /** The same, for a store that can tell which rows are new but not which are gone. */
  rewrittenRows?(table: T, earlier: T): Promise<RewrittenRows | null>;
  /** As of the latest `tables`. */
  objects?(): Promise<O[]>;
  drop?(objects: O[]): Promise<void>;
  holds?(): Promise<Hold[]>;
  membership?(): Promise<Membership | null>;
  counters?(): Promise<Counters>;
  /** Gives up soon on a lock, since a fault can leave a transaction open. */
  restore(repairs: Repair<T>[]): Promise<void>;
  /** Sets the counters back, unless an open transaction may have drawn from them. */
  rewind?(counters: Counters): Promise<void>;
  /**
   * Makes delayed jobs due, and resolves to whether there were any. The relay that saw one queued
   * says how: to Redis with a script and its arguments, to SQL with a table and its time columns.
   */
  hasten?(how: string[], since: SinceSnapshot<T>): Promise<boolean>;
  close(): Promise<void>;
}

export interface StoreKind {
  /** The protocol of the calls that its clients make. */
  protocol: string;
  /** An app must create its tables before it can use them. */
  hasSchema?: boolean;
  /** The port that it usually listens on, and the scheme of its clients' URLs. */
  port: number;
  scheme: RegExp;
  /** Matches the usual names of its server's process. */
  program: RegExp;
  /** Harmless first bytes, to which its server gives an answer like no other's. */
  probe: Buffer;
  recognises(answer: Buffer): boolean;
  /** The logins to try, the most powerful first. */
  credentials(sources: CredentialSources): Credentials[];
  open(address: Address, credentials: Credentials): Promise<Store>;
}

export const BATCH_ROWS = 1000;
export const BATCH_BYTES = 16 * 2 ** 20;
export const CONNECT_LIMIT_MS = 15_000;
export const LOCK_LIMIT_MS = 1000;
export const HOST_NAME_FILE = '/proc/sys/kernel/hostname';
