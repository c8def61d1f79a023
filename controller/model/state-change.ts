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
  /** The primary key's column, if it is a single one. */
  idField?: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
  /** The `CallRecord.key` of the entry request that caused it. */
  entryKey: string | null;
  /** A login, a cache or a rate limit, and so not the business itself. */
  bookkeeping?: boolean;
}

/** A change as evidence, redacted. */
export type ShownChange = Pick<StateChange, 'store' | 'table' | 'before' | 'after'>;
