import type { ChangedRow } from '../wire/changed-row';
import type { StoreKind } from './store';
import type { Holds } from './tracking/holds';
import type { RestoreTerms } from './tracking/tracker';

/** A store of the stack, whether a server, files or objects: snapshot, diff and restore. One call at a time. */
export interface FollowedStore {
  /** What its changes are listed under: its service, if it has one. */
  readonly service: string;
  /** The services whose servers hold its data. */
  readonly servers: string[];
  readonly kind: Pick<StoreKind, 'protocol' | 'hasSchema'>;
  /** Why its data may be somebody's own. Null for Heckler's private copy. */
  readonly whyShared: string | null;
  /** It is followed only in case the app uses it, of which there has been no sign. */
  readonly isDormant?: boolean;
  /** Whether tables had been created or altered between the snapshot and the last diff. */
  readonly hasNewTables: boolean;
  readonly holds?: Holds;
  /** Each table with its columns, and apart from that its content, as texts to compare. */
  outline(): Promise<{ tableCount: number; layout: string; content: string }>;
  /** Takes what the store holds now as the state to restore. */
  snapshot(): Promise<void>;
  /** What has changed since the last snapshot, diff or restore. */
  diff(): Promise<ChangedRow[]>;
  restore(terms?: RestoreTerms & { counters?: boolean }): Promise<{ undidSomething: boolean }>;
  /** See `Store.hasten`. */
  hasten?(how: string[]): Promise<boolean>;
  /** In place of restoring: lets the next diff start from here, however far the store has come. */
  catchUp(): Promise<void>;
  close(): Promise<void>;
}
