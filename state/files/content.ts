// How the content of a file or an object appears in a row.
import { isUtf8 } from 'node:buffer';
import type { RowFields } from '../store';
import { digestOf, jsonOrText } from '../values';

/** Longer texts appear as a digest, as all other content does. */
export const LONGEST_TEXT = 8192;

export const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0);

export function contentOf(bytes: Buffer): RowFields {
  return bytes.length <= LONGEST_TEXT && isText(bytes)
    ? { content: jsonOrText(bytes.toString()) }
    : { size: bytes.length, digest: digestOf(bytes) };
}
