import type { Config } from './schema';

/** Whether Heckler puts the state back itself. A way that the user has given replaces that. */
export const restoresByItself = ({ restore, reset, recreate, freshStack }: Config): boolean =>
  restore && reset === undefined && recreate.length === 0 && !freshStack;
