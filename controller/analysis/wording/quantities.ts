import { groupBy } from '../../model/group';

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

export function listOf(items: string[], conjunction = 'and'): string {
  return items.length < 2
    ? items.join('')
    : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

/** `a, b and 3 more` */
export function listOfSome(items: string[], most: number): string {
  const more = items.length - most;
  return listOf(more > 0 ? [...items.slice(0, most), `${more} more`] : items);
}

/** For each thing, the first of its wordings that no other thing has. */
export function firstUnique(wordings: string[][]): string[] {
  const uses = groupBy(
    wordings.flatMap((own) => [...new Set(own)]),
    (text) => text,
  );
  return wordings.map((own) => own.find((text) => uses.get(text)?.length === 1) ?? '');
}

/** `340 ms`, `12 s`, `3 min` */
export function formatMs(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
