// Where each value comes from that was not the same in two runs of a test. One that followed the same
// place of an earlier reply in both is read from there. Any other was made by the test.
import type { NamedValues } from './fields';

/** One thing, as the first run had it and as the second did. */
export type Both<T> = [T, T];

/** The text between two others, in one field of one step's reply. */
export interface ValueSource {
  step: number;
  field: string;
  /** Empty for the start of the field, and for its end. */
  before: string;
  after: string;
}

/** A part of a field's value. */
export type Piece = string | { sources: ValueSource[] } | { made: Both<string> };

const LONGEST_BEFORE = 48;
const LONGEST_AFTER = 4;
/** A page may hold a short number in thousands of places. */
const MOST_PLACES = 32;

const WORD = /([\w-]+)/;

export class Binder {
  private readonly made = new Set<string>();
  private readonly replies: Both<NamedValues>[] = [];

  addReply(fields: Both<NamedValues>): void {
    this.replies.push(fields);
  }

  /** Undefined where the two values are too unlike for anything to be said of them. */
  piecesOf([first, second]: Both<string>): Piece[] | undefined {
    const [left, right] = [first.split(WORD), second.split(WORD)];
    const head = commonLength(left, right);
    const tail = commonLength(left.slice(head).reverse(), right.slice(head).reverse());
    const middleOf = (words: string[]): string => words.slice(head, words.length - tail).join('');
    // A token may hold any signs, and may begin or end with the same word twice by chance.
    const whole = this.bound([first, second]);
    if (whole) return [whole];
    const middle = this.bound([middleOf(left), middleOf(right)]);
    if (middle)
      return [left.slice(0, head).join(''), middle, left.slice(left.length - tail).join('')];
    if (left.length !== right.length) return undefined;

    return left.map((word, index): Piece => {
      const pair: Both<string> = [word, right[index] ?? ''];
      if (word === pair[1]) return word;
      const known = this.bound(pair);
      if (!known) this.made.add(pair.join('\n'));
      return known ?? { made: pair };
    });
  }

  /** A reply may repeat a value of the test's making, which is the test's all the same. */
  private bound(pair: Both<string>): Piece | undefined {
    if (pair.includes('')) return undefined;
    if (this.made.has(pair.join('\n'))) return { made: pair };
    const sources = this.replies.flatMap(([first, second], step) =>
      [...first].flatMap(([field, text]) => {
        const around = surroundings(pair, [text, second.get(field) ?? '']);
        return around ? { step, field, ...around } : [];
      }),
    );
    return sources.length > 0 ? { sources } : undefined;
  }
}

export function readSource(
  { before, after }: Pick<ValueSource, 'before' | 'after'>,
  text: string,
): string | undefined {
  const start = text.indexOf(before);
  if (start < 0) return undefined;
  const from = start + before.length;
  const to = after === '' ? text.length : text.indexOf(after, from);
  return to > from ? text.slice(from, to) : undefined;
}

/** What stands around the value in both texts, and is enough to find it in each. */
function surroundings(
  [one, other]: Both<string>,
  [first, second]: Both<string>,
): Pick<ValueSource, 'before' | 'after'> | undefined {
  const otherPlaces = placesOf(other, second);
  for (const at of otherPlaces.length > 0 ? placesOf(one, first) : []) {
    for (const otherAt of otherPlaces) {
      const preceding = (text: string, to: number): string[] =>
        [...text.slice(Math.max(0, to - LONGEST_BEFORE), to)].reverse();
      const following = (text: string, from: number): string[] => [
        ...text.slice(from, from + LONGEST_AFTER),
      ];
      const around = {
        before: inCommon(preceding(first, at), preceding(second, otherAt)).reverse().join(''),
        after: inCommon(
          following(first, at + one.length),
          following(second, otherAt + other.length),
        ).join(''),
      };
      if (readSource(around, first) === one && readSource(around, second) === other) return around;
    }
  }
  return undefined;
}

/** Not within a longer word, where two short numbers would be found by chance. */
function placesOf(value: string, text: string): number[] {
  const places = [];
  const isApart = (sign = ''): boolean => value.length > 8 || !/[a-z\d]/i.test(sign);
  for (let at = -1; places.length < MOST_PLACES && (at = text.indexOf(value, at + 1)) >= 0;) {
    if (isApart(text[at - 1]) && isApart(text[at + value.length])) places.push(at);
  }
  return places;
}

function commonLength(left: string[], right: string[]): number {
  const differing = left.findIndex((item, index) => item !== right[index]);
  return differing < 0 ? left.length : differing;
}

const inCommon = (left: string[], right: string[]): string[] =>
  left.slice(0, commonLength(left, right));
