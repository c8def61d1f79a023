// Files and objects are compared by family, as rows are by table: `uploads/*/*.png`.
import { posix } from 'node:path';

/** What a person would name a folder, unlike an id, a date or a part of a hash. */
const WORDS = /^[._]{0,2}(\p{Lu}?\p{Ll}{2,}|\p{Lu}{3,6})([-_. ]\p{Lu}?\p{Ll}+|\p{Lu}\p{Ll}{2,})*$/u;
const HASH_PART = /^([a-z]{2}|[a-f]+)$/;
const EXTENSION = /\.[a-z][a-z\d]{0,6}$/i;

export const isWord = (name: string): boolean => WORDS.test(name) && !HASH_PART.test(name);

const folderFamilyOf = (path: string): string =>
  path
    .split('/')
    .map((name) => (name === '' || isWord(name) ? name : `*${name.endsWith('.git') ? '.git' : ''}`))
    .join('/');

/** The family of a file that a request made, whose name may be another each time. */
export function familyOf(path: string): string {
  const { dir, base } = posix.parse(path);
  const [extension = ''] = EXTENSION.exec(base.slice(1)) ?? [];
  return posix.join(folderFamilyOf(dir), `*${extension}`);
}
