import { createHash, randomBytes } from 'node:crypto';
import { ALPHABETS } from '../alphabets';
import type { Redactor } from './redactor';

/** Escapes stay, so that JSON and URLs can still be read. */
const ESCAPE_OR_CHARACTER = /\\u[\da-f]{4}|\\.|%[\da-f]{2}|[\p{L}\p{N}]/giu;

const SCHEME = /^((?:Bearer|Basic) |\$2[abxy]?\$\d\d\$)(\S+)$/;
const COOKIES = /^[\w.-]+=[^;]*(; ([\w.-]+=[^;]*|HttpOnly|Secure|Partitioned))+$/i;
const COOKIE_TERM = /^(expires|max-age|domain|path|samesite)$/i;

/**
 * Replaces each known secret with a made-up value of the same shape. Unlike redaction, it keeps
 * equal secrets equal and different ones different, so the text can still be compared.
 */
export class Disguise {
  /** It is never stored, so nobody can test a guess against a disguised value. */
  private readonly key = randomBytes(32);

  constructor(private readonly redactor: Redactor) {}

  text(text: string): string {
    const places = this.redactor.placesOfKnown(text).sort((a, b) => a[0] - b[0] || b[1] - a[1]);
    let result = '';
    for (const [start, end] of places) {
      if (end <= result.length) continue;
      result += text.slice(result.length, start);
      result += this.inPlaceOf(text.slice(result.length, end));
    }
    return result + text.slice(result.length);
  }

  /** For the base64 of bytes that may be text. */
  base64(encoded: string): string {
    const text = Buffer.from(encoded, 'base64').toString();
    const disguised = this.text(text);
    return disguised === text ? encoded : Buffer.from(disguised).toString('base64');
  }

  /** The scheme of a header or of a password's hash stays, and so do cookies' names and terms. */
  private inPlaceOf(secret: string): string {
    const [, scheme, credentials = ''] = SCHEME.exec(secret) ?? [];
    if (scheme) return scheme + this.madeUp(credentials);
    if (!COOKIES.test(secret)) return this.madeUp(secret);
    return secret.replace(/([\w.-]+)=([^;]*)/g, (pair, name: string, value: string) =>
      COOKIE_TERM.test(name) ? pair : `${name}=${this.madeUp(value)}`,
    );
  }

  private madeUp(secret: string): string {
    const hash = createHash('shake256', { outputLength: secret.length });
    const random = hash.update(this.key).update(secret).digest();
    return secret.replace(ESCAPE_OR_CHARACTER, (found, index: number) => {
      if (/^[\\%]/.test(found)) return found;
      const alphabet = ALPHABETS.find((letters) => letters.includes(found)) ?? 'x';
      return alphabet.charAt(random.readUInt8(index) % alphabet.length).repeat(found.length);
    });
  }
}
