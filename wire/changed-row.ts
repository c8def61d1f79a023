/** What became of one row between two looks at its store. */
export interface ChangedRow {
  /** For a row of a keyspace, its key. */
  table: string;
  isKey: boolean;
  idField?: string;
  /** The same for every change to this row, and unique within the store. */
  rowId: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}
