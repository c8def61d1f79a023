// A text as the healthy runs taught it: fixed parts, and gaps that each have a shape.
import type { Period } from '../../../model/recording';
import { align, isGap, type Segment } from './alignment';
import { type Shape, shapeOfSamples } from './shape';
import { momentOf } from './times';

/** A gap ends at one of the first few places where the fixed part after it starts. */
const MOST_ENDINGS = 16;

export interface Gap {
  samples: string[];
  shape: Shape;
}

export type TextPattern = (string | Gap)[];

/** A gap, and what a text has in it. */
export interface Filling {
  gap: Gap;
  text: string;
}

export function learnPattern(samples: string[], periods: Period[]): TextPattern {
  const [period] = periods;
  // Today's date is the same in every healthy run, and still differs after midnight.
  const isTime = (token: string): boolean =>
    period !== undefined && /\d\d/.test(token) && momentOf(token, period) !== undefined;
  return align(samples, isTime).map((segment, at, all) => {
    if (!isGap(segment)) return segment;
    const shape = shapeOfSamples(segment, periods);
    const isCutShort = shape.hasPunctuation && mayBeCutShort(all[at - 1], all[at + 1]);
    return { samples: segment, shape: isCutShort ? { ...shape, certain: false } : shape };
  });
}

/** Two random texts may begin or end with the same `-` or `/` by chance. A prefix has a word before it. */
const mayBeCutShort = (before?: Segment, after?: Segment): boolean =>
  (typeof before === 'string' && /(^|[^\w])[+/_-]$/.test(before)) ||
  (typeof after === 'string' && /^[+/_-]($|\W)/.test(after));

export const gapsOf = (pattern: TextPattern): Gap[] =>
  pattern.filter((part) => typeof part !== 'string');

/** `/orders/<a uuid>` */
export const describePattern = (pattern: TextPattern): string =>
  pattern.map((part) => (typeof part === 'string' ? part : describeGap(part))).join('');

function describeGap({ samples, shape }: Gap): string {
  const [first = ''] = samples;
  return samples.every((sample) => sample === first) ? first : `<${shape.name}>`;
}

/** What the text has in each gap, or undefined if it does not fit. */
export function fill(pattern: TextPattern, text: string, now: Period): Filling[] | undefined {
  const fillings: Filling[] = [];
  let at = 0;
  for (const [index, part] of pattern.entries()) {
    if (typeof part === 'string') {
      if (!text.startsWith(part, at)) return undefined;
      at += part.length;
      continue;
    }
    const start = at;
    const end = endingsOf(text, start, pattern[index + 1], index + 2 >= pattern.length).find(
      (ending) => part.shape.fits(text.slice(start, ending), now),
    );
    if (end === undefined) return undefined;
    fillings.push({ gap: part, text: text.slice(start, end) });
    at = end;
  }
  return at === text.length ? fillings : undefined;
}

/** Where a gap may end. There may be several, since an id can hold the character that follows it. */
function endingsOf(
  text: string,
  start: number,
  next: string | Gap | undefined,
  nextIsLast: boolean,
): number[] {
  if (next === undefined) return [text.length];
  if (typeof next !== 'string') {
    const longest = Math.min(text.length - start, 64);
    return Array.from({ length: longest + 1 }, (_, shorter) => start + longest - shorter);
  }
  if (nextIsLast) return text.length - next.length >= start ? [text.length - next.length] : [];
  const endings: number[] = [];
  let ending = text.indexOf(next, start);
  for (; ending >= 0 && endings.length < MOST_ENDINGS; ending = text.indexOf(next, ending + 1)) {
    endings.push(ending);
  }
  return endings;
}
