import { join } from 'node:path';

/** What a team commits. */
export const sharedFolder = (root: string, ...parts: string[]): string =>
  join(root, 'heckler', ...parts);

export { privateFolder } from '../../host/private-folder';
