// Says where a text that does not fit its pattern departs from it.
import type { Period } from '../../../model/recording';
import { align, isGap, type Segment } from './alignment';
import { describePattern, fill, learnPattern } from './pattern';
import { describeShift, momentOf } from './times';

/** A text up to this long is shown whole, and a longer one by the passages that differ. */
const SHORT = 120;

export interface Passage {
  text: string;
  usual: string;
}

/** None if the text differs only in numbers for which `isRenumbered` answers. */
export function changedPassages(
  samples: string[],
  periods: Period[],
  text: string,
  now: Period,
  isRenumbered: (usual: string, seen: string) => boolean,
): Passage[] {
  const passageOf = (usual: string[], seen: string): Passage => ({
    text: shiftOf(usual.at(-1) ?? '', periods.at(-1) ?? now, seen, now) ?? seen,
    usual: describePattern(learnPattern(usual, periods)),
  });
  const fits = (gap: string[]): boolean =>
    fill(learnPattern(gap.slice(0, -1), periods), gap.at(-1) ?? '', now) !== undefined;
  const segments = align([...samples, text]).map((one) => (isGap(one) && fits(one) ? '' : one));
  const unfit = phrasesOf(segments).map((gap) => ({
    usual: gap.slice(0, -1),
    seen: gap.at(-1) ?? '',
  }));
  const changed = unfit.filter(({ usual, seen }) => !isRenumbered(usual.at(-1) ?? '', seen));
  if (unfit.length > 0 && changed.length === 0) return [];

  const isShort = Math.max(text.length, samples.at(-1)?.length ?? 0) <= SHORT;
  if (isShort || changed.length === 0) return [passageOf(samples, text)];
  return changed.map(({ usual, seen }) => passageOf(usual, seen));
}

/** The gaps, with those that only a space parts joined into one. */
function phrasesOf(segments: Segment[]): string[][] {
  const phrases: string[][] = [];
  segments.forEach((segment, at) => {
    if (!isGap(segment)) return;
    const start = segments[at - 1] === ' ' && isGap(segments[at - 2]) ? phrases.pop() : undefined;
    phrases.push(start?.map((words, text) => `${words} ${segment[text]}`) ?? segment);
  });
  return phrases;
}

function shiftOf(usual: string, then: Period, seen: string, now: Period): string | undefined {
  const [from, to] = [momentOf(usual, then), momentOf(seen, now)];
  if (!from || !to || from.notation !== to.notation) return undefined;
  // Ten digits may as well be a phone number.
  if (from.notation === 'epoch' && Math.abs(from.ms - then.to) > 400 * 86_400_000) return undefined;
  return `<${describeShift(from, then, to, now)}>`;
}
