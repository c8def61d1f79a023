import type { Readable, Writable } from 'node:stream';

/** A folder or a single file whose changes are effects. */
export interface FileRoot {
  /** Where the file agent finds it. */
  path: string;
  /** What the user knows it as. Empty for the project's folder. */
  shownAs: string;
  /** Paths inside it that are left out, such as a store's data. */
  skipped: string[];
  /** A folder that holds what this one did at first, so that it need not be copied. */
  original?: string;
}

/** The user's own folder, in which only what the run creates may be undone. */
export interface SharedFolder {
  /** When the stack began to start, in milliseconds since 1970. */
  since: number;
  /** Where what the run created is moved to. */
  trash: string;
  /** Where a copy goes of each file that was there before, once a request changes it. */
  originals: string;
}

/** A running file agent, the program that reads and restores files from beside them. */
export interface FileAgentProcess {
  roots: FileRoot[];
  shared?: SharedFolder;
  /** The test can write to the same files, so a change between two requests may be its own. */
  isSharedWithTest?: boolean;
  input: Writable;
  output: Readable;
  stop(): Promise<void>;
}

/** A store that was found, with the paths of its data. Null where it does not say. */
export interface StoreData {
  service: string;
  paths: string[] | null;
}

/** What changes to files, and to SQLite's rows, are listed under. No service can have these names. */
export const FILE_STORE = 'file system';
export const SQLITE_STORE = 'SQLite file';

/** A folder that holds one of these is a database server's. */
export const SERVER_FILE = /^(PG_VERSION|ibdata1|WiredTiger)$/;

export const isInFiles = (store: string): boolean => store === FILE_STORE || store === SQLITE_STORE;

/** These hold code or Heckler's own files, and reading them would take long. */
export const TOOLS_FOLDER = /\/(node_modules|__pycache__|\.?venv|\.heckler)$/;
