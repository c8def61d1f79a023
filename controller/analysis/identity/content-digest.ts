// A call's content in a form that recognises the call again and shows nothing of it.
import type { Content } from '../../../wire/content';
import { fingerprint } from '../../model/fingerprint';

/** It only has to tell a few siblings apart. */
const short = (text: string): string => fingerprint(text).slice(0, 3);

/** One word for each field: a digest of its name, then of its value. `further` are added as they are. */
export function digestOfContent(content: Content, further = ''): string {
  const words = Object.entries(content).map(([field, value]) => short(field) + short(value));
  return [...words, further].join(' ').trim();
}

/** A field that the digest lacks counts as empty. */
export function agreesWithDigest(required: Content, digest: string): boolean {
  const words = digest.split(' ');
  return Object.entries(required).every(([field, value]) => {
    const known = words.filter((word) => word.startsWith(short(field)));
    return known.length === 0 ? value === '' : known.includes(short(field) + short(value));
  });
}
