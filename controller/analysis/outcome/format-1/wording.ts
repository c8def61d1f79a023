// A text that differs between the healthy runs may still be mostly fixed: a subject, a page, a path.
import { canonical, compare } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import { isNumeric, looksFresh, replaceTimes, wordsOf } from '../../identity/fresh';

/** A text's words. Null stands for a fresh one that its shape does not give away. */
export type Wording = (string | null)[];

const PRICE = /([$€£¥] ?\d+(?:[.,]\d+)*|\b\d+(?:[.,]\d+){0,4} ?(?:[€£]|USD|EUR|GBP))/;

const hasDigit = (word: string): boolean => /\d/.test(word);

/** The wordings of one field's texts, strictest first. None if any text is mostly made up. */
export function learnWordings(first: string[], second: string[]): Wording[] {
  if (first.length !== second.length || !second.some((text) => /\s|^\/|^https?:/.test(text)))
    return [];
  const earlier = inOrder(first);
  const wordings: Wording[] = [];
  for (const [index, words] of inOrder(second).entries()) {
    const other = earlier[index] ?? [];
    const differing = words.filter((word, at) => word !== other[at]).length;
    if (other.length !== words.length || differing * 2 > words.length) return [];
    wordings.push(
      words.map((word, at) => {
        const twin = other[at] ?? '';
        if (isNumeric(word) && isNumeric(twin)) return '0';
        return word === twin ? word : null;
      }),
    );
  }
  const gaps = (wording: Wording): number => wording.filter((word) => word === null).length;
  return uniqueBy(wordings, canonical).sort((a, b) => gaps(a) - gaps(b));
}

/** Puts the texts of both runs in the same order, whatever their numbers. */
function inOrder(texts: string[]): string[][] {
  return texts
    .map((text) => wordsOf(replaceTimes(text, '<time>')))
    .map((words) => ({
      words,
      key: words.map((word) => (hasDigit(word) || looksFresh(word) ? '' : word)).join(),
    }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ words }) => words);
}

/** The words of a volatile text that say nothing: those in a gap, and those with a digit. */
export function freshWordsOf(text: string, wordings: Wording[]): Set<string> {
  const words = wordsOf(text);
  const fits = (expected: string | null, word = ''): boolean =>
    expected === null || expected === word || (hasDigit(expected) && hasDigit(word));
  const wording = wordings.find(
    (known) =>
      known.length === words.length && known.every((expected, at) => fits(expected, words[at])),
  );
  const isInGap = wording
    ? (at: number) => wording[at] === null
    : gapsByNeighbours(words, wordings);
  return new Set(words.filter((word, at) => isInGap(at) || hasDigit(word) || looksFresh(word)));
}

/** In a text that a fault has reworded, a gap is still known by the words on both its sides. */
function gapsByNeighbours(words: string[], wordings: Wording[]): (at: number) => boolean {
  const around = (text: Wording, at: number): string => canonical([text[at - 1], text[at + 1]]);
  const gaps = new Set(
    wordings.flatMap((known) =>
      known.flatMap((word, at) => (word === null ? around(known, at) : [])),
    ),
  );
  return (at) => gaps.size > 0 && gaps.has(around(words, at));
}

/** Prices at odd indexes, and the text around them at even ones. */
export const splitAtPrices = (text: string): string[] => text.split(PRICE);

export const pricesIn = (text: string): string[] =>
  splitAtPrices(text).filter((_, at) => at % 2 === 1);
