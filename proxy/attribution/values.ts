import { crc32 } from 'node:zlib';
import type { Capture } from '../recording/tap';

const LONGEST_TEXT = 4096;
const MOST_VALUES = 64;

const WORD = /[\w.@-]{6,}/g;
const DATE_OR_NUMBER = /^\d{4}-\d\d-\d\d|^\d+\.\d+Z?$/;
/** Forms escape an address's @, and brackets around the names of their fields. */
const ESCAPE = /%[\dA-F]{2}/g;

/** Digests of the words that could tie one call to another: ids, tokens and mail addresses. */
export function distinctiveValues(...parts: (string | Capture | null | undefined)[]): number[] {
  const values = new Set<number>();
  for (const part of parts) {
    const text = textOf(part).replace(ESCAPE, (escape) => (escape === '%40' ? '@' : ' '));
    for (const [word] of text.matchAll(WORD)) {
      if (values.size >= MOST_VALUES) return [...values];
      if (/[\d@]/.test(word) && !DATE_OR_NUMBER.test(word)) values.add(digestOf(word));
    }
  }
  return [...values];
}

/** A sentence may end just after the value. */
const digestOf = (word: string): number => crc32(word.replace(/\.$/, ''));

function textOf(part: string | Capture | null | undefined): string {
  if (typeof part === 'string') return part;
  const body = part?.body ?? '';
  return typeof body === 'string'
    ? body.slice(0, LONGEST_TEXT)
    : body.toString('latin1', 0, LONGEST_TEXT);
}
