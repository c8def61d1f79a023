// What a name suggests. It sets nothing aside: it only asks for stronger evidence that a customer
// meets the records, and suggests an answer to the question about them.
import { isRecord } from '../../../model/fingerprint';

const LOOKS: [words: RegExp, looksLike: string][] = [
  [/\b(sess|sessions?|(access|refresh|auth) ?tokens?|authtoken)\b/, 'logins'],
  [/\b(caches?|transients?)\b/, 'a cache'],
  [/\b(rate ?limit\w*|limiter|throttl\w+|rl|rlflx|login attempts?)\b/, 'a rate limiter'],
  [/\b(audits?|logs?|history|metrics|stats?)\b/, 'a log'],
  [/\b(cron|locks?)\b/, 'a schedule or a lock'],
];

/** `word` is the part of the name that suggests it. */
export function looksOfName(name: string): { word: string; looksLike: string } | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, ' ').toLowerCase();
  for (const [pattern, looksLike] of LOOKS) {
    const [word] = pattern.exec(words) ?? [];
    if (word) return { word, looksLike };
  }
}

/** A table of names and values holds unrelated things, so its rows may have roles of their own. */
export function asSetting(row: unknown): { name: string; value: unknown } | undefined {
  const fields = Object.entries(isRecord(row) ? row : {});
  const value = fields.find(([field]) => /(^|_)value$/i.test(field));
  const [, name] = fields.find(([field]) => /(^|_)(name|key)$/i.test(field)) ?? [];
  return value && typeof name === 'string' ? { name, value: value[1] } : undefined;
}
