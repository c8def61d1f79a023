// Lines several texts up, to find what they share and where they part.
import { diffArrays } from 'diff';
import { tokensOf } from './tokens';

/** Texts that differ in more tokens than this share only their start and their end. */
const MOST_EDITS = 1500;
/** Within a random id, so little of its alphabet may be the same by chance. */
const CHANCE = /^[\w+/=%-]{1,3}$/;
/** Never part of a longer random id. */
const SELF_CONTAINED = /^\d+$|^[\da-f-]{36}$|:/i;

/** What all the texts have in one place, or what each of them has there. */
export type Segment = string | string[];

export const isGap = (segment: Segment | undefined): segment is string[] => Array.isArray(segment);

/** `isolated` tokens get a gap of their own, even where they are the same in every text. */
export function align(
  texts: string[],
  isolated: (token: string) => boolean = () => false,
): Segment[] {
  const tokens = texts.map(tokensOf);
  const [first = []] = tokens;
  const places = tokens.map((other) => placesOf(first, other));
  const segments: Segment[] = [];
  const next = tokens.map(() => 0);

  const addGapUpTo = (ends: number[]): void => {
    if (ends.every((end, text) => end === next[text])) return;
    segments.push(tokens.map((all, text) => all.slice(next[text], ends[text]).join('')));
  };

  first.forEach((token, at) => {
    const found = places.map((place) => place[at] ?? -1);
    if (found.includes(-1)) return;
    addGapUpTo(found);
    found.forEach((place, text) => (next[text] = place + 1));
    const last = segments.at(-1);
    if (isolated(token)) segments.push(texts.map(() => token));
    else if (typeof last === 'string') segments[segments.length - 1] = last + token;
    else segments.push(token);
  });
  addGapUpTo(tokens.map(({ length }) => length));
  return joinChanceGaps(segments);
}

/** For each token of `text`, its place in `other`, or -1. */
function placesOf(text: readonly string[], other: readonly string[]): Int32Array {
  const places = new Int32Array(text.length).fill(-1);
  const shorter = Math.min(text.length, other.length);
  let start = 0;
  for (; start < shorter && text[start] === other[start]; start++) places[start] = start;
  let end = 1;
  for (; end <= shorter - start && text.at(-end) === other.at(-end); end++) {
    places[text.length - end] = other.length - end;
  }
  const middleOf = (all: readonly string[]): string[] => all.slice(start, all.length - end + 1);
  const edits = diffArrays(middleOf(text), middleOf(other), { maxEditLength: MOST_EDITS }) ?? [];
  let [here, there] = [start, start];
  for (const { added, removed, count } of edits) {
    if (!added && !removed) for (let at = 0; at < count; at++) places[here + at] = there + at;
    if (!added) here += count;
    if (!removed) there += count;
  }
  return places;
}

/** Base64 splits into words anywhere, so two of its texts may share a `/` or a `-` by chance. */
function joinChanceGaps(segments: Segment[]): Segment[] {
  const joined: Segment[] = [];
  for (const segment of segments) {
    const [before, between] = [joined.at(-2), joined.at(-1)];
    const isChance = typeof between === 'string' && CHANCE.test(between);
    if (isChance && isPartOfId(before) && isPartOfId(segment)) {
      joined.splice(
        -2,
        2,
        before.map((text, at) => text + between + segment[at]),
      );
    } else joined.push(segment);
  }
  return joined;
}

const isPartOfId = (segment: Segment | undefined): segment is string[] =>
  isGap(segment) && !segment.every((text) => SELF_CONTAINED.test(text));
