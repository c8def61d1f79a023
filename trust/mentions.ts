/** A stretch of a variable or an argument that could be a path: alone, or in an option or a URL. */
const WORD = /[^\s"'=&?,;:]+/g;

/** The paths that a text may name. The whole of it is one, since a path can hold spaces. */
export const pathsIn = (text: string): string[] => [
  ...new Set([text, ...(text.match(WORD) ?? [])]),
];

/** Replaces each of those paths for which there is another. */
export function replacePaths(text: string, other: (path: string) => string | undefined): string {
  return other(text) ?? text.replace(WORD, (word) => other(word) ?? word);
}
