// What a text says once one layer of encoding is taken off. Bytes are read as Latin-1, so that
// each is one character, however the text was cut.
import type { Span } from './span';

export interface Decoded {
  text: string;
  /** The part of the original that a part of `text` came from. */
  origin: (span: Span) => Span;
}

/** RFC 3986 §2.1, JSON and string literals, XML references, colours, and RFC 2045 line breaks. */
const ESCAPE =
  // eslint-disable-next-line no-control-regex
  /%[\da-f]{2}|\\(?:u[\da-f]{4}|x[\da-f]{2}|["'\\/nrt])|&(?:#\d{1,5}|#x[\da-f]{1,4}|quot|apos|amp|lt|gt);|\x1b\[[\d;]*m|\r?\n(?<=[a-z\d+/]{64}\r?\n)/gi;
const NAMED_ESCAPES: Record<string, string> = {
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&quot;': '"',
  '&apos;': "'",
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
};

/** Both alphabets of RFC 4648. Hexadecimal is within them. */
const RUN = /[\w+/-]{10,}/g;
/** Decoding every long word would be slow. These hold for all but a few encodings of readable text. */
const MAY_BE_BASE64 = /[A-Z][^A-Z]*[A-Z]/;
const HEXADECIMAL = /(?:[2-7][\da-f]){7}/i;
/** Few runs that only look encoded give this much that can be read. */
const READABLE = /[ -~]{7}/;

/** Every reading of the text that could show what it now hides. */
export function decodings(text: string): Decoded[] {
  const readings: Decoded[] = [];
  const plain = unescaped(text);
  if (plain) readings.push(plain);
  // A run that escapes break up is read whole at the next layer.
  else for (const { 0: run, index } of text.matchAll(RUN)) readings.push(...unpacked(run, index));
  return readings;
}

/** Null when the text has no escapes. */
export function unescaped(text: string): Decoded | null {
  /** For each escape: where its character is in the result, and how far the original is ahead after it. */
  const shifts: { at: number; length: number; ahead: number }[] = [];
  let ahead = 0;
  const result = text.replace(ESCAPE, (escape, index: number) => {
    const character = characterOf(escape);
    const at = index - ahead;
    ahead += escape.length - character.length;
    shifts.push({ at, length: character.length, ahead });
    return character;
  });
  if (shifts.length === 0) return null;

  /** A span starts after a colour that lies at its edge, and ends before one. */
  const place = (offset: number, isStart: boolean): number => {
    let [low, high] = [0, shifts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { at, length } = shifts[middle]!;
      if (isStart ? at + length <= offset : at < offset) low = middle + 1;
      else high = middle;
    }
    return offset + (shifts[low - 1]?.ahead ?? 0);
  };
  return { text: result, origin: ([start, end]) => [place(start, true), place(end, false)] };
}

function characterOf(escape: string): string {
  if (!/^[%\\&]/.test(escape)) return '';
  const [, hexadecimal, decimal] = /^(?:%|\\[ux]|&#x)(\w+)|^&#(\d+)/i.exec(escape) ?? [];
  if (hexadecimal) return String.fromCharCode(parseInt(hexadecimal, 16));
  if (decimal) return String.fromCharCode(Number(decimal));
  return NAMED_ESCAPES[escape.toLowerCase()] ?? escape.slice(1);
}

/** The encoded part may start anywhere in a run, as in `/keys/c2VjcmV0`, so each alignment is tried. */
function unpacked(run: string, at: number): Decoded[] {
  const readings: Decoded[] = [];
  const read = (encoding: 'base64' | 'hex', from: number, charactersPerByte: number): void => {
    const text = Buffer.from(run.slice(from), encoding).toString('latin1');
    if (!READABLE.test(text)) return;
    const place = (offset: number): number => at + from + offset * charactersPerByte;
    readings.push({
      text,
      origin: ([start, end]) => [Math.floor(place(start)), Math.ceil(place(end) - 0.1)],
    });
  };
  if (MAY_BE_BASE64.test(run)) for (const from of [0, 1, 2, 3]) read('base64', from, 4 / 3);
  const digits = HEXADECIMAL.test(run) ? run.search(/[\da-f]{14}/i) : -1;
  if (digits >= 0) for (const from of [digits, digits + 1]) read('hex', from, 2);
  return readings;
}
