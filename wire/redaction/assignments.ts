// `name=value`, `name: value` and their quoted forms, as in queries, logs and source code.
import type { Span } from './span';

/** Up to the value, past any colour that a log gives it. The group is the name. */
export const ASSIGNMENT =
  // eslint-disable-next-line no-control-regex
  /(?<![\w.%[\]-])([\w.%[\]-]{1,80})\\?["']?[ \t]*(?:=>|[:=])[ \t]*(?:(?:\x1b|\\+u001b)\[[\d;]*m)*/g;
/** A quoted value, one in a form (where brackets need no escape), or a word. */
const ASSIGNED =
  /(\\?["'])(?:(?!\1)(?:\\.|[^\n]))*|\[redacted\]|(?<==)(?:(?:Bearer|Basic) )?[^\s&"]+|(?:(?:Bearer|Basic|Token) +)?[^\s&,;"'{}[\]()<>]+/y;
/** Flags, SQL placeholders, and a scheme whose credentials have already gone. */
const NO_VALUE = /^(true|false|null|undefined|(\?|\$\d+)[,;)]*|Bearer|Basic)$/;

/** As in `Invalid token: unrecognised`. It is removed there, but not looked for elsewhere. */
export const isProse = (text: string, [start, end]: Span): boolean =>
  text.endsWith(': ', start) && /^([A-Z]?[a-z]+|[A-Z]+)[.!]?$/.test(text.slice(start, end));

/** The value that starts here, without its quotes. */
export function valueAt(text: string, start: number): Span | null {
  ASSIGNED.lastIndex = start;
  const value = ASSIGNED.exec(text);
  if (!value || NO_VALUE.test(value[0])) return null;
  return [start + (value[1]?.length ?? 0), start + value[0].length];
}
