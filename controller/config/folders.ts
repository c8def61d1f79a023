import { join } from 'node:path';

/** What a team commits. */
export const sharedFolder = (root: string, ...parts: string[]): string =>
  join(root, 'heckler', ...parts);

/** What stays on this machine. */
export const privateFolder = (root: string, ...parts: string[]): string =>
  join(root, '.heckler', ...parts);
