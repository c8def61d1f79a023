export interface Provenance {
  version: string;
  /** Null outside a git repository. */
  commit: string | null;
  dirty: boolean | null;
  testCommand: string;
  /** Every option in force, redacted. */
  config: Record<string, unknown>;
  mode: 'compose' | 'local';
  startedAt: string;
}
