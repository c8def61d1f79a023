import { closest } from 'fastest-levenshtein';

/** For a name that fits nothing. Empty where there is nothing to choose from. */
export const nearestSentence = (name: string, known: string[]): string =>
  known.length === 0 ? '' : `The nearest is "${closest(name, known)}".`;
