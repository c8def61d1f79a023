import type { Config } from '../config/schema';

/** What every step of a command shares. */
export interface Context {
  root: string;
  config: Config;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
  progress: (line: string) => void;
}
