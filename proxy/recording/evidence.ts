import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { CAPTURE_LIMIT, type ExactRequest, type Message, type Reply } from '../../wire/call';
import { EXECUTION_HEADER } from '../../wire/mark';
import { FirstPass, isSecretName, REDACTED } from '../../wire/redaction';
import { decode } from './content-coding';
import type { Capture, ReplyCapture } from './tap';

const MOST_REMEMBERED_FIELDS = 256;
/** Bounds what one execution puts on the bus. */
const MOST_SECRETS = 10_000;
const LONGEST_SECRET = 8192;

/** A header field as it was last seen, and as evidence shows it. */
interface Field {
  lowerName: string;
  value: string;
  shown: [name: string, value: string];
}

/** Turns what relays capture into what may leave the sidecar: decoded, bounded and redacted. */
export class EvidenceWriter {
  /** Each value that has been taken out so far. */
  readonly secrets = new Set<string>();
  private readonly redactor: FirstPass;
  /** By name as written. Most fields are the same from one call to the next. */
  private readonly fields = new Map<string, Field>();
  private latestOperation = { written: '', shown: '' };

  constructor(patterns: string[]) {
    this.redactor = new FirstPass(patterns, this.noteSecret);
  }

  text(text: string): string {
    return this.redactor.text(text);
  }

  /** As `text`. Each call's operation is asked for several times in a row. */
  operation(written: string): string {
    if (written !== this.latestOperation.written)
      this.latestOperation = { written, shown: this.text(written) };
    return this.latestOperation.shown;
  }

  message(capture: Capture): Message {
    const headers: Message['headers'] = [];
    let encoding: string | undefined;
    let type = '';
    for (const [name, value] of capture.headers) {
      // It differs in every call, and is never shown.
      if (name === EXECUTION_HEADER) continue;
      const { lowerName, shown } = this.field(name, value);
      if (lowerName === 'content-encoding') encoding = value;
      if (lowerName === 'content-type') type = value;
      if (lowerName !== EXECUTION_HEADER) headers.push(shown);
    }
    capture.secrets?.forEach(this.noteSecret);
    const { body, truncated } = readable(capture, encoding, type);
    return { headers, body: body && this.text(body), size: capture.size, truncated };
  }

  reply(capture: ReplyCapture): Reply {
    const { headers, body, size, truncated } = this.message(capture);
    return { headers, body, size, truncated, result: capture.result, class: capture.class };
  }

  /** Undefined where `shown` has lost nothing. */
  exact(capture: Capture, query: string | undefined, shown: Message): ExactRequest | undefined {
    if (!shown.body.includes(REDACTED) && (!query || this.text(query) === query)) return undefined;
    const header = (name: string): string | undefined =>
      capture.headers.find(([written]) => written.toLowerCase() === name)?.[1];
    const { body } = readable(capture, header('content-encoding'), header('content-type') ?? '');
    return { query, body, hidden: capture.secrets ?? [] };
  }

  private readonly noteSecret = (value: string): void => {
    if (this.secrets.size < MOST_SECRETS) this.secrets.add(value.slice(0, LONGEST_SECRET));
  };

  private field(name: string, value: string): Field {
    const known = this.fields.get(name);
    if (known?.value === value) return known;
    const isSecret = isSecretName(name);
    if (isSecret) this.noteSecret(value);
    const shown = isSecret ? REDACTED : this.text(value);
    const field: Field = { lowerName: name.toLowerCase(), value, shown: [name, shown] };
    if (known || this.fields.size < MOST_REMEMBERED_FIELDS) this.fields.set(name, field);
    return field;
  }
}

function readable(
  { body, size, truncated }: Capture,
  encoding: string | undefined,
  type: string,
): Pick<Message, 'body' | 'truncated'> {
  if (typeof body === 'string') {
    return {
      body: body.slice(0, CAPTURE_LIMIT),
      truncated: truncated || body.length > CAPTURE_LIMIT,
    };
  }
  if (body.length === 0) return { body: '', truncated };
  const plain = encoding === undefined ? { bytes: body, truncated } : decode(body, encoding);
  truncated ||= plain?.truncated ?? false;
  const text = plain && textOf(plain.bytes, truncated, type);
  return { body: text ?? `[binary, ${size} bytes]`, truncated };
}

function textOf(bytes: Buffer, truncated: boolean, type: string): string | null {
  if (bytes.includes(0)) return null;
  if (isUtf8(bytes)) return bytes.toString();
  if (truncated) {
    // The limit may have fallen inside a character, which a streaming decoder holds back.
    const text = new StringDecoder().write(bytes);
    if (!text.includes('\uFFFD')) return text;
  }
  return /^text\//i.test(type) ? bytes.toString('latin1') : null;
}
