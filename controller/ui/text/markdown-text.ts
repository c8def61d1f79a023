import { visibleLine } from './visible-text';

// Only what can be syntax is escaped, so that "$10" and "payment_intents" read well unrendered.
const INLINE_SYNTAX = [
  /[\\`*[\]|~#]/,
  /(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/,
  /\$(?!\d)/,
  /:(?=\/\/)|(?<=www)\./,
];
const INLINE = new RegExp(INLINE_SYNTAX.map(({ source }) => source).join('|'), 'gi');
const BLOCK_START = /^[-+=]|(?<=^\d+)[.)](?= |$)/;

/** Text that GitHub-flavoured Markdown shows as it is, in a paragraph, list item or table cell. */
export function markdownText(text: string): string {
  return visibleLine(text)
    .trim()
    .replace(INLINE, '\\$&')
    .replace(BLOCK_START, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

/** A code span, for use outside tables. Its fence is longer than any that the text holds. */
export function markdownCode(text: string): string {
  const line = visibleLine(text);
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  return longest === 0 ? `${fence}${line}${fence}` : `${fence} ${line} ${fence}`;
}
