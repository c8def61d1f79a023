import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The folder of Heckler's own package, whether this code runs from source or from its bundle. */
export function packageRoot(): string {
  let folder = __dirname;
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) {
    folder = dirname(folder);
  }
  return folder;
}
