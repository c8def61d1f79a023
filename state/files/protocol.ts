// What the controller and the file agent say to each other, one line of JSON at a time.
import type { ChangedRow } from '../../wire/changed-row';
import type { FileRoot, SharedFolder } from '../../wire/file-site';

/** The plain files, the stack's own SQLite databases, and those of the user's that it may write to. */
export type AgentPart = 'files' | 'databases' | 'allowedDatabases';

export interface AgentSettings {
  roots: FileRoot[];
  shared?: SharedFolder;
  /** False if nothing will be put back, so that nothing need be copied, and nothing may be removed. */
  restores: boolean;
  /** The user's databases that may be opened, as the user knows them. */
  allowed: string[];
}

export interface AgentRestoreTerms {
  /** Sets ids back, and removes new folders. An app that remembers either gets neither. */
  counters?: boolean;
  keepsNewTables?: boolean;
}

/** What requests have done in the user's own folder. */
export interface UsersFiles {
  databases: string[];
  /** New files, which will be moved to the trash. */
  created: string[];
  /** `copy` holds what the file did. */
  changed: { path: string; copy?: string }[];
}

export interface AgentCalls {
  start(settings: AgentSettings): void;
  outline(part: AgentPart): Promise<{ tableCount: number; layout: string; content: string }>;
  snapshot(part: AgentPart): Promise<void>;
  diff(part: AgentPart): Promise<{ rows: ChangedRow[]; hasNewTables: boolean }>;
  /** Notes the files, and the tables, that requests have changed. */
  noteCaused(names: string[]): UsersFiles;
  restore(part: AgentPart, terms: AgentRestoreTerms): Promise<{ undidSomething: boolean }>;
}

export interface AgentRequest {
  call: keyof AgentCalls;
  args: unknown[];
}

export type AgentReply = { result: unknown } | { error: string };
