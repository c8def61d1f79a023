export const REDACTED = '[redacted]';

const SECRET_NAME =
  /password|passwd|passphrase|^(db|smtp|mail|redis|user)?pass$|^auth$|(pwd|secret|token|(api|access|private|secret)key|authorization|cookies?|credentials?|sess(ion)?id|cvv2?|cvc2?|cardnumber|signature|jwt)$/;
/** Named like secrets, but needed to tell calls apart. */
const ORDINARY_NAME = /idempoten|(page|next|continuation)token$/;

/** `name=value`, `name: value` and their quoted forms, as in queries, logs and source code. */
const ASSIGNMENT = /(?<![\w.%[\]-])([\w.%[\]-]{1,80})\\?["']?[ \t]*(?:=>|[:=])[ \t]*/g;
/** A quoted value, one in a form (where brackets need no escape), or a word. */
const ASSIGNED =
  /(\\?["'])(?:(?!\1)(?:\\.|[^\n]))*|\[redacted\]|(?<==)(?:(?:Bearer|Basic) )?[^\s&"]+|(?:(?:Bearer|Basic|Token) +)?[^\s&,;"'{}[\]()<>]+/y;
/** Flags, SQL placeholders, and a scheme whose credentials have already gone. */
const NO_VALUE = /^(true|false|null|undefined|(\?|\$\d+)[,;)]*|Bearer|Basic)$/;
const CARD = /(?<![\w-]|\d\.)[2-6]\d{3}(?:(?:[ +-]|%20)?\d){9,12}(?![\w-]|\.\d)/g;
/** Issuers' prefixes and lengths, which keep a tenth of all long ids from passing for cards. */
const ISSUED = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[0689]\d{12})$/;

/** Secrets known by their shape. The first group is what stays. */
const SHAPES = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]+/g,
  /()(?:(?<![\w-])|(?<=%20))eyJ[\w-]{5,}(?:\.[\w-]*){1,4}/g,
  /(\bBearer +)[\w.~+/-]{8,}=*/g,
  /(\bBasic +)(?=[A-Za-z]{0,64}[\d+/=])[A-Za-z\d+/]{8,}=*/g,
  /(:\/\/[^\s:/@"]{0,200}:)[^\s/"]{1,200}(?=@)/g,
  /()\b(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|xox[abpr]-)[\w-]{8,}/g,
  /()\bAKIA[A-Z\d]{16}\b/g,
  /(\b(?:[Ss]et-)?[Cc]ookie: *)[^\r\n"']+/g,
];
/** Multipart fields and XML elements: what stays, the name within it, and then the value. */
const NAMED = [/(\bname="([^"]{1,80})"\r?\n\r?\n)[^\r\n]+/g, /(<([\w:-]{1,80})>)[^<]+(?=<\/|$)/g];

/** Most text holds nothing like a secret. V8 runs these scans faster than one that joins them. */
const SUSPECTS = [
  /pass|pwd|secret|token|key|auth|cookie|credential|sess|cvv|cvc|card|signature|jwt/i,
  /eyJ|Bearer |Basic |k_live|k_test|whsec_|gh[pousr]_|github_pat|xox|AKIA/,
  /[2-6]\d{3}[\d +%-]{9}/,
  // A URL, which may hold a password, and JSON escapes, which may spell anything.
  /:\/\/|\\[u/]/,
];
/** The last token may be unfinished, because evidence is cut at the capture limit. */
const JSON_TOKEN =
  /\s+|"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|-?\d[\d.eE+-]*|[{}[\],:]|true|false|null|[a-z-]{1,4}$/y;

/** Whether a header, field or parameter of this name holds a secret. */
export function isSecretName(name: string): boolean {
  const letters = name.toLowerCase().replace(/%5[bd]|[^a-z\d]/g, '');
  return SECRET_NAME.test(letters) && !ORDINARY_NAME.test(letters);
}

/** Replaces credentials, cookies, tokens, card numbers and the user's patterns with fixed text. */
export class Redactor {
  private readonly patterns: RegExp[];

  constructor(patterns: string[]) {
    this.patterns = patterns.map((source) => new RegExp(source, 'g'));
  }

  /** Keeps the layout of the text, and JSON stays JSON. */
  text(text: string): string {
    const suspect = SUSPECTS.some((it) => it.test(text));
    if (!suspect && this.patterns.length === 0) return text;
    const json = /^\s*[{[]/.test(text) ? this.jsonText(text) : null;
    return this.patterns.reduce(redactMatches, json ?? (suspect ? redactPlain(text) : text));
  }

  value(json: unknown): unknown {
    return this.walk(json, false);
  }

  private walk(json: unknown, secret: boolean): unknown {
    if (typeof json === 'string') return secret ? REDACTED : this.text(json);
    if (typeof json === 'number') {
      return secret || this.text(String(json)) !== String(json) ? REDACTED : json;
    }
    if (Array.isArray(json)) return json.map((item) => this.walk(item, secret));
    if (typeof json !== 'object' || json === null || json instanceof Date) return json;
    return Object.fromEntries(
      Object.entries(json).map(([name, inner]) => [
        this.text(name),
        this.walk(inner, secret || isSecretName(name)),
      ]),
    );
  }

  /** Works token by token, so that it serves for truncated JSON. Null when it is not JSON. */
  private jsonText(text: string): string | null {
    const levels = [{ object: false, secret: false }];
    let result = '';
    let atName = false;
    let secret = false;
    for (let at = 0; at < text.length;) {
      JSON_TOKEN.lastIndex = at;
      const token = JSON_TOKEN.exec(text)?.[0];
      const level = levels.at(-1);
      if (token === undefined || !level) return null;
      at += token.length;

      if (token === '{' || token === '[') levels.push({ object: token === '{', secret });
      else if (token === '}' || token === ']') levels.pop();
      if (token === '{' || token === ':') atName = token === '{';
      else if (token === ',') [atName, secret] = [level.object, level.secret];

      if (!/^["\d-]/.test(token)) result += token;
      else result += secret && !atName ? `"${REDACTED}"` : this.scalar(token);
      if (atName && token.startsWith('"')) secret = level.secret || isSecretName(token);
    }
    return result;
  }

  private scalar(token: string): string {
    let content: string;
    try {
      content = token.startsWith('"') ? (JSON.parse(token) as string) : token;
    } catch {
      return `"${this.text(token.slice(1))}`;
    }
    const redacted = this.text(content);
    return redacted === content ? token : JSON.stringify(redacted);
  }
}

function redactMatches(text: string, pattern: RegExp): string {
  return text
    .split(REDACTED)
    .map((part) => part.replace(pattern, (match) => match && REDACTED))
    .join(REDACTED);
}

function redactPlain(text: string): string {
  for (const shape of SHAPES) text = text.replace(shape, `$1${REDACTED}`);
  for (const named of NAMED) {
    text = text.replace(named, (all, kept: string, name: string) =>
      isSecretName(name) ? kept + REDACTED : all,
    );
  }
  return redactAssignments(text.replace(CARD, (match) => (isCard(match) ? REDACTED : match)));
}

function redactAssignments(text: string): string {
  let result = '';
  let copied = 0;
  for (const { 0: lead, 1: name = '', index } of text.matchAll(ASSIGNMENT)) {
    if (index < copied || !isSecretName(name)) continue;
    const start = (ASSIGNED.lastIndex = index + lead.length);
    const value = ASSIGNED.exec(text);
    if (!value || NO_VALUE.test(value[0])) continue;
    result += text.slice(copied, start) + (value[1] ?? '') + REDACTED;
    copied = start + value[0].length;
  }
  return result + text.slice(copied);
}

/** ISO/IEC 7812-1 annex B: the Luhn check. */
function isCard(written: string): boolean {
  const digits = written.replace(/%20|\D/g, '');
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const weighted = Number(digit) * (1 + (place % 2));
    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return ISSUED.test(digits) && sum % 10 === 0;
}
