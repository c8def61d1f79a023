/**
 * What one entry request did to one row, document or key. Values are plain JSON. They are not
 * redacted, so a change must never be stored as it is.
 */
export interface StateChange {
  /** The store's service. */
  store: string;
  /** The table, the collection, or a Redis key's template such as `cart:{id}`. */
  table: string;
  /** It is a key, and the row is `{ key, value, expiresAt }`. */
  isKey?: boolean;
  /**
   * It is no row, and `table` is its noun. `structure`: `schema acme`. `hold`, which a session has
   * not let go of: `open transaction on accounts`, `lock 42`.
   */
  kind?: 'structure' | 'hold';
  /** For what is no row: its table is then a family of paths, such as uploads/*.png. */
  thing?: 'file' | 'folder' | 'object';
  /** It is a queue's own record: jobs were seen to pass through its table or its family of keys. */
  ofQueue?: boolean;
  /** The primary key's column, if it is a single one. */
  idField?: string;
  /** By column, the table that its foreign key points at. */
  references?: Record<string, string>;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
  /** The `CallRecord.key` of the entry request that caused it. */
  entryKey: string | null;
  /** When a look at the store first showed it as it ended, on the clock of `CallRecord`. */
  seenAt?: number;
}

/** A change as evidence, redacted. */
export type ShownChange = Pick<StateChange, 'store' | 'table' | 'before' | 'after'>;
