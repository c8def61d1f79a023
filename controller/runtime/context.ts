import type { Config } from '../config/schema';
import type { RunEvent } from '../model/run-event';

/** What every command is given, whichever interface it came through. */
export interface CommandScope {
  /** The project's folder. */
  root: string;
  /** Aborted by Ctrl-C, or by a client that cancels. */
  signal: AbortSignal;
  emit: (event: RunEvent) => void;
}

/** What every step of a command shares. */
export interface Context extends CommandScope {
  config: Config;
}
