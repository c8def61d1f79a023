import type { ChangedRow } from '../../wire/changed-row';

/** One look at the stores during an execution. Its times are on the clock of `CallRecord`. */
export interface StoreLook {
  startedAt: number;
  endedAt: number;
  /** A reply to the test was held up for it, so what it found was written during a request. */
  isAtReply?: boolean;
  /** What had changed since the look before it. */
  rows: (ChangedRow & { store: string })[];
}

/** How the healthy runs showed that the state has to be put back. */
export interface Restoring {
  /** `rows-only` lets sequences run on, for an app or a dependency that remembers ids. */
  method: 'in-place' | 'rows-only' | 'recreate';
  /** The app makes some tables only once, so new ones are emptied and not dropped. */
  keepsNewTables?: boolean;
  /** How long the app goes on preparing its stores once its ports are open. */
  startUpMs: number;
}
