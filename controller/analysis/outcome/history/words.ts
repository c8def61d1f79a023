// The words of a call or of a row, by which a value is followed from one to the other.
import { wordTokensOf } from '../values/tokens';
import type { CallEvent } from './events';
import { bodyAsData } from './reply-content';

const LONGEST_STUDIED = 64 * 1024;
/** A shorter value turns up in any page by chance. */
export const SHORTEST_VALUE = 4;

/** Of its path only the ids count, since a log may well hold the name of a route. */
export function wordsSent({ name, record }: CallEvent): string[] {
  const route = wordTokensOf(name.operation);
  const decoded = (text: string): string =>
    /^[^\s{[<]*=/.test(text) ? [...new URLSearchParams(text).values()].join(' ') : text;
  return [
    ...wordTokensOf(record.operation).filter((word) => !route.includes(word)),
    ...[record.query ?? '', record.request.body].map(decoded).flatMap(wordsIn),
  ];
}

export const wordsIn = (text: string): string[] =>
  leavesOf(bodyAsData(text.slice(0, LONGEST_STUDIED))).flatMap(wordTokensOf);

export const leavesOf = (data: unknown): string[] =>
  typeof data === 'object'
    ? Object.values(data ?? {}).flatMap(leavesOf)
    : typeof data === 'string' || typeof data === 'number'
      ? [String(data)]
      : [];
