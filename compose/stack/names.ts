import { createHash, randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { basename } from 'node:path';

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Short, because container names start with it and must fit a DNS label. */
function named(root: string, id: string): string {
  const words =
    basename(root)
      .toLowerCase()
      .slice(0, 16)
      .match(/[a-z0-9]+/g) ?? [];
  return ['heckler', ...words, id.slice(0, 8)].join('-');
}

/** The same for every stack of the project in this folder. */
export const stableName = (root: string): string => named(root, digest(realpathSync(root)));

export const keptName = (root: string): string => `${stableName(root)}-kept`;

export const uniqueName = (root: string): string => named(root, randomBytes(4).toString('hex'));
