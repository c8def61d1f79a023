import type { ProtocolName } from '../../../wire/call';
import { operationParts } from '../../../wire/content';
import { traitsOf } from '../../../wire/protocols';
import { isNumeric, looksFresh, replaceTimes, replaceWords, TIME } from './fresh';

/** How text of one kind splits into words, and how a volatile word is written. */
export interface Grammar {
  /** Words at even indexes, separators between them. */
  split(text: string): string[];
  placeholder: string;
  isPlaceholder(word: string): boolean;
  wildcard: string;
}

/** Subjects, addresses and other values. */
export const PROSE: Grammar = {
  placeholder: '{id}',
  isPlaceholder: (word) => word === '{id}',
  split: (text) => text.split(/([\s@,]+)/),
  // One word only, or `Order {id}` would also stand for `Order 17 receipt`.
  wildcard: `(?:[^\\s@,]+?|${TIME.source})`,
};

/** Null where operations arrive with nothing volatile in them, as SQL and gRPC methods do. */
export function grammarOf(protocol: ProtocolName): Grammar | null {
  const syntax = traitsOf(protocol).operations;
  if (!syntax) return null;
  return {
    split: (text) => operationParts(protocol, text),
    placeholder: syntax.placeholder,
    isPlaceholder: (word) => syntax.placeholders.test(word),
    wildcard: syntax.wildcard,
  };
}

/** Replaces the words of an operation that look like ids, or that an earlier reply gave as ids. */
export function templateByShape(
  grammar: Grammar,
  text: string,
  issued: ReadonlySet<string>,
): string {
  const isVolatile = (word: string): boolean => issued.has(word) || scrub(word) !== word;
  return grammar
    .split(text)
    .map((part, index) =>
      index > 0 && index % 2 === 0 && isVolatile(part) ? grammar.placeholder : part,
    )
    .join('');
}

/** Replaces the times, numbers and ids within a text. */
export function scrub(text: string): string {
  return replaceWords(replaceTimes(text, PROSE.placeholder), (word) =>
    isNumeric(word) || looksFresh(word) ? PROSE.placeholder : word,
  );
}

/** The source of a RegExp for all the texts that a template stands for. */
export function patternOf(grammar: Grammar | null, template: string): string {
  if (!grammar) return `^${escapePattern(template)}$`;
  const parts = grammar.split(template).map((part) => {
    if (grammar.isPlaceholder(part)) return grammar.wildcard;
    return grammar === PROSE
      ? part.split('{id}').map(escapePattern).join(grammar.wildcard)
      : escapePattern(part);
  });
  return `^${parts.join('')}$`;
}

export const fitsTemplate = (grammar: Grammar | null, template: string, text: string): boolean =>
  new RegExp(patternOf(grammar, template)).test(text);

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The source of a RegExp for a pattern in which `*` stands for any text. */
export const globPattern = (glob: string): string =>
  `^${glob.split('*').map(escapePattern).join('[^]*')}$`;

export const fitsGlob = (glob: string, text: string): boolean =>
  new RegExp(globPattern(glob)).test(text);

/**
 * Templates for the texts that one healthy run had and the other had not. Each is paired with the
 * closest text of the other run, and the words in which they differ are volatile.
 */
export function templatesByDifference(
  grammar: Grammar,
  first: string[],
  second: string[],
): { template: string; examples: string[] }[] {
  const only = (texts: string[], others: Set<string>): string[][] =>
    [...new Set(texts)].filter((text) => !others.has(text)).map((text) => grammar.split(text));
  const candidates = only(second, new Set(first));

  const learned: { parts: (string | null)[]; examples: string[] }[] = [];
  for (const parts of only(first, new Set(second))) {
    // A loop over fresh ids gives many texts of one template, and pairing them all is quadratic.
    const known = learned.find(
      (other) =>
        other.parts.length === parts.length &&
        other.parts.every((part, at) => part === null || part === parts[at]),
    );
    const closest = known?.parts ?? closestTo(parts, candidates, grammar);
    if (!closest) continue;
    const examples = parts.filter((part, at) => part !== closest[at]);
    if (known) known.examples.push(...examples);
    else
      learned.push({
        parts: parts.map((part, at) => (part === closest[at] ? part : null)),
        examples,
      });
  }
  return learned.map(({ parts, examples }) => ({
    template: parts.map((part) => part ?? grammar.placeholder).join(''),
    examples,
  }));
}

function closestTo(
  parts: string[],
  candidates: string[][],
  grammar: Grammar,
): string[] | undefined {
  const differing = (other: string[]): number =>
    parts.filter((part, at) => part !== other[at]).length;
  // An operation's first word is its verb, which is never volatile.
  const isFixed = (at: number): boolean => at % 2 === 1 || (at === 0 && grammar !== PROSE);
  return candidates
    .filter((other) => other.length === parts.length)
    .filter((other) => parts.every((part, at) => !isFixed(at) || part === other[at]))
    .sort((a, b) => differing(a) - differing(b))[0];
}
