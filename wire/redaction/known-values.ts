import { unescaped } from './encodings';
import { REDACTED, type Span } from './span';

/** Shorter values turn up by chance. Values are also indexed by this many of their first characters. */
const SHORTEST = 6;
/** A shorter value counts only as a word of its own, and a shorter start of a value not at all. */
const UNMISTAKABLE = 10;
const LONGEST = 8192;
const FILTER_SIZE = 1 << 16;

/** Looking for these would blot out ordinary evidence. They are still removed under a secret's name. */
const ORDINARY = [
  /^([A-Z]?[a-z]{1,9}|[A-Z]{1,9}|(.)\2*)$/,
  // Numbers, durations, dates and addresses.
  /^[\d.]{1,11}[a-z]{0,2}$|^\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?$|^[\w.+-]+@[a-z-]+(\.[a-z-]+)+$/,
  // Paths and URLs that are made of words.
  /^(?=.*\/)([a-z]+:\/\/[\w.:-]+|\d{2,5})?([/._-]{0,2}[a-z]+\d{0,2}(?![a-z\d]))*\/?$/,
  // Code, such as `excluded.token` or `crypt(?`.
  /^(["`]\w+["`]|[a-z_]+\d?)(\.(["`]\w+["`]|[a-z_]+([A-Z][a-z]+)*|[A-Z_]+))+[,;)]*$/,
  /^([a-z_]+|[A-Z]+)\([a-z_?$]*\d?[,)]*$/,
  // A reference to a value, such as $TOKEN or ${TOKEN}.
  /^\$\{?[A-Z_][A-Z\d_]*\}?$/,
];
/** One or two words, as a path or a table may well be named. */
const WORDS = /^(?!.*(secret|pass|key|token))[a-z]+([-_. ][a-z]+)?$/;

/** Forms write a space as a plus. */
const spaced = (text: string): string => text.replaceAll('+', ' ');
const isAlphanumeric = (character = ''): boolean => /[a-z\d]/i.test(character);

/** The values that are known to be secret, and where they stand in a text. */
export class KnownValues {
  private readonly seen = new Set<string>();
  private readonly words = new Set<string>();
  private readonly spared = new Set<string>();
  private readonly byStart = new Map<string, string[]>();
  /** Marks the hash of each start, so that a scan makes no strings where there is nothing to find. */
  private readonly filter = new Uint8Array(FILTER_SIZE);

  constructor(private readonly onNewValue: () => void) {}

  add(secret: string): void {
    for (const value of [secret.trim(), ...partsOf(secret), ...piecesOf(secret)]) {
      // It may have been seen in an encoding.
      for (let form: string | undefined = value; form; form = unescaped(form)?.text) {
        if (!this.addForm(form)) break;
      }
    }
  }

  /** These name services or calls, so a plain word in them is no secret, whatever else it is. */
  spare(names: string[]): void {
    const all = names.join('\n');
    for (const word of this.words) {
      if (all.includes(word)) this.spared.add(word);
    }
  }

  *placesIn(original: string): Generator<Span> {
    if (this.byStart.size === 0) return;
    const text = spaced(original);
    for (let at = this.nextStart(text, 0); at >= 0; at = this.nextStart(text, at + 1)) {
      for (const value of this.byStart.get(text.slice(at, at + SHORTEST)) ?? []) {
        const end = this.spared.has(value) ? null : endOf(value, text, at);
        if (end !== null) yield [at, end];
      }
    }
  }

  /** False when it is nothing new, or nothing to look for. */
  private addForm(value: string): boolean {
    if (value.length < SHORTEST || this.seen.has(value) || value.includes(REDACTED)) return false;
    if (value.length < 200 && ORDINARY.some((pattern) => pattern.test(value))) return false;
    this.seen.add(value);
    this.onNewValue();
    if (WORDS.test(value)) this.words.add(value);
    const asBytes = Buffer.from(value).toString('latin1');
    const asText = Buffer.from(value, 'latin1').toString();
    for (const form of new Set([value, asBytes, asText.includes('\uFFFD') ? value : asText])) {
      const text = spaced(form).slice(0, LONGEST);
      const start = text.slice(0, SHORTEST);
      if (!this.byStart.has(start)) this.byStart.set(start, []);
      this.byStart.get(start)?.push(text);
      this.filter[hashAt(text, 0)] = 1;
    }
    return true;
  }

  private nextStart(text: string, from: number): number {
    for (let at = from; at <= text.length - SHORTEST; at++) {
      if (this.filter[hashAt(text, at)] === 1) return at;
    }
    return -1;
  }
}

function hashAt(text: string, at: number): number {
  const first = text.charCodeAt(at) * 961 + text.charCodeAt(at + 2) * 31;
  return (first + text.charCodeAt(at + 3) * 7919 + text.charCodeAt(at + 5)) & (FILTER_SIZE - 1);
}

function endOf(value: string, text: string, at: number): number | null {
  const end = at + value.length;
  if (text.startsWith(value, at)) {
    const withinWord = isAlphanumeric(text[at - 1]) || isAlphanumeric(text[end]);
    return value.length < UNMISTAKABLE && withinWord ? null : end;
  }
  if (end < text.length) return null;
  // Evidence may have been cut inside the value. Short texts never are, and ids share their starts.
  const rest = text.slice(at).replace(/…$/, '');
  const wasCut = text.length >= 200 && rest.length >= UNMISTAKABLE && value.startsWith(rest);
  return wasCut ? at + rest.length : null;
}

/** The secrets within a header's value: after a scheme, in Basic credentials, and in each cookie. */
function partsOf(secret: string): string[] {
  const credentials = /^(?:[A-Z][\w-]+ +)?(\S+)$/i.exec(secret)?.[1] ?? '';
  const decoded = /^[\w+/]+=*$/.test(credentials) ? Buffer.from(credentials, 'base64') : '';
  const password = /^[ -9;-~]*:([ -~]+)$/.exec(decoded.toString())?.[1] ?? '';
  const cookies = [
    ...secret.matchAll(/(?:^|; *)(?!domain|expires)[\w.-]+="?([^\s;,"=][^\s;,"]*)/gi),
  ];
  return [credentials, password, ...cookies.map(([, value = '']) => value)];
}

/** Texts are compared and named word by word, so one word of a secret may be shown without the rest. */
function piecesOf(secret: string): string[] {
  const words = /^[\w.+/=~-]+$/.test(secret) ? secret.split(/[^a-z\d]+/i) : [];
  return words.filter(
    (word) => word.length >= 8 && /[a-z]\d+[a-z]|[a-z][A-Z]+[a-z\d]+[A-Z]|[A-Z]\d+[A-Z]/.test(word),
  );
}
