// Splits a text into the pieces that can vary as a whole: times, uuids, numbers and words.

export const ISO_TIME =
  /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?/;
/** RFC 5322 §3.3 and RFC 9110 §5.6.7, and the hyphens that cookies have. */
export const MAIL_TIME =
  /(?:[A-Z][a-z]{2}, )?\d\d?[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d(?: GMT| [+-]\d{4})?/;
export const CLOCK_TIME = /\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?![\d:])(?:\s[AP]M\b)?/;
export const UUID = /[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}/;
const BCRYPT = /\$2[abxy]?\$\d\d\$[A-Za-z\d./]{53}/;
const OTHER_CRYPT = /\$(?:[156y]|apr1|pbkdf2-sha\d+)\$(?:[\w./=]{1,64}\$){1,2}[A-Za-z\d./]{22,}/;
/** Those whose alphabet has a full stop, which would split them at random. */
export const PASSWORD_HASH = new RegExp(`${BCRYPT.source}|${OTHER_CRYPT.source}`);
const DECIMAL = /\d+\.\d+(?![\p{L}\d]|\.\d)/u;
const WORD = /[\p{L}\d]+/u;

const PIECES = [ISO_TIME, MAIL_TIME, CLOCK_TIME, UUID, PASSWORD_HASH, DECIMAL, WORD];
const TOKEN = new RegExp(`${PIECES.map(({ source }) => source).join('|')}|\\s+|[^]`, 'gu');

/** Every execution is set against the same healthy pages, so the latest long texts are split once. */
const pages = new Map<string, readonly string[]>();
const SHORTEST_PAGE = 5000;
const MOST_PAGES = 40;

/** Joined again, the tokens are the text. */
export function tokensOf(text: string): readonly string[] {
  if (text.length < SHORTEST_PAGE) return text.match(TOKEN) ?? [];
  const tokens = pages.get(text) ?? text.match(TOKEN) ?? [];
  pages.delete(text);
  pages.set(text, tokens);
  if (pages.size > MOST_PAGES) pages.delete(pages.keys().next().value as string);
  return tokens;
}

/** The tokens that are neither spaces nor punctuation. */
export const wordTokensOf = (text: string): string[] =>
  tokensOf(text).filter((token) => WORD.test(token));

/** A pattern that has to match the whole of a text. */
export const whole = ({ source }: RegExp): RegExp => new RegExp(`^(?:${source})$`);
