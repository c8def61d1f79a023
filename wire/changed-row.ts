/** What became of one row between two looks at its store. */
export interface ChangedRow {
  /** For a row of a keyspace, its key. */
  table: string;
  /** The name of the partition that holds it, if one does. */
  part?: string;
  isKey: boolean;
  /** It is no row but a schema or a table itself, and `table` is its noun: `schema acme`. */
  kind?: 'structure';
  /** For what is no row: its table is then a family of paths, such as uploads/*.png. */
  thing?: 'file' | 'folder' | 'object';
  /** It is in a folder to which the test can write too, such as the project's own. */
  isSharedWithTest?: boolean;
  /** When a file was last written, on the clock of `CallRecord`. */
  writtenAt?: number;
  idField?: string;
  /** By column, the table that its foreign key points at. */
  references?: Record<string, string>;
  /** The same for every change to this row, and unique within the store. */
  rowId: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}
