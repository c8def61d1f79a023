// Recognises, by shape alone, values that are new in every execution.

export const TIME =
  /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?|(?:[A-Z][a-z]{2}, )?\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d(?: GMT| [+-]\d{4})?/g;

/** The first form is base64url (RFC 4648 §5), as in a nanoid, which may begin or end with - or _. */
const WORD = /(?<![\w-])(?=[\w-]*[A-Z])(?=[\w-]*[a-z])[\w-]{8,}|[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*/g;

const FRESH_SHAPES = [
  /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i,
  /(^|[_-])[\da-f]{8,}$/i,
  /^[a-z]{2,8}_(\d+|[\da-f]{6,}|(?=[a-z]*\d)[a-z\d]{6,})$/i,
  /^(?=.*\d.*\d)(?=.*[a-z])[a-z\d]{10,}$/i,
  /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w-]{16,}$/,
];

const ID_KEY = /(^|[_-])(id|uuid|guid|key|ref|reference|slug|token)$|[a-z](Id|ID|Uuid|Key|Ref)$/;
const TIME_KEY =
  /(^|[_-])(at|time|timestamp|date|ts|created|updated|expires)$|[a-z](At|Time|Date)$/;

export const isNumeric = (text: string): boolean => /^\d+$/.test(text);

/** A uuid, a hash, `pi_3f9a2c`, and the like. Small numbers are not: they are often content. */
export const looksFresh = (word: string): boolean => FRESH_SHAPES.some((shape) => shape.test(word));

export const isIdKey = (key: string): boolean => ID_KEY.test(key);

/** Seconds or milliseconds since 1970, under a name that says so. */
export const isEpoch = (key: string, value: unknown): boolean =>
  TIME_KEY.test(key) && /^\d{10}(\d{3})?(\.\d+)?$/.test(String(value));

export const replaceTimes = (text: string, by: string): string => text.replace(TIME, by);

export const replaceWords = (text: string, by: (word: string) => string): string =>
  text.replace(WORD, by);

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
