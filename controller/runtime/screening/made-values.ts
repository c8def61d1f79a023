// A value that the test makes is made anew for each replay: a fake may remember the last one.
import { randomInt, randomUUID } from 'node:crypto';
import type { Both } from '../../analysis/screening/bindings';

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;
const DIGITS = '0123456789';
const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const HOUR_MS = 3_600_000;

/** Another value like these two. What they begin and end with stays. */
export function madeLike([first, second]: Both<string>): string {
  if (UUID.test(second)) return second.replace(new RegExp(UUID, 'g'), () => randomUUID());
  const now = Date.now();
  const times = /(?<!\d)\d{13}(?!\d)/g;
  const isRecent = (digits: string): boolean => Math.abs(now - Number(digits)) < 24 * HOUR_MS;
  const timed = second.replace(times, (digits) => (isRecent(digits) ? String(now) : digits));
  if (timed !== second) return timed;

  const signs = [...second];
  const differing = signs.flatMap((sign, at) => (sign === first[at] ? [] : at));
  const [from = 0, to = 0] = [differing[0], differing.at(-1)];
  const alphabet = alphabetOf(first.slice(from, to + 1) + second.slice(from, to + 1));
  const anew = (sign: string, at: number): string =>
    at < from || at > to || !alphabet.includes(sign)
      ? sign
      : (alphabet[randomInt(at === 0 ? 1 : 0, alphabet.length)] as string);
  return signs.map(anew).join('');
}

function alphabetOf(text: string): string {
  if (!/[a-z]/i.test(text)) return DIGITS;
  if (!/[g-zA-Z]/.test(text)) return `${DIGITS}abcdef`;
  const parts = [DIGITS, LETTERS, LETTERS.toUpperCase()];
  return parts.filter((signs) => [...text].some((sign) => signs.includes(sign))).join('');
}
