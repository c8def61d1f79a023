import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { CAPTURE_LIMIT, type Message, type Reply } from '../wire/call';
import { EXECUTION_HEADER } from '../wire/mark';
import { isSecretName, REDACTED, Redactor } from '../wire/redaction';
import { decode } from './content-coding';
import type { Capture, ReplyCapture } from './protocol';

/** Turns what relays capture into what may leave the sidecar: decoded, bounded and redacted. */
export class Evidence {
  private readonly redactor: Redactor;

  constructor(patterns: string[]) {
    this.redactor = new Redactor(patterns);
  }

  text(text: string): string {
    return this.redactor.text(text);
  }

  message(capture: Capture): Message {
    const headers: Message['headers'] = [];
    let encoding: string | undefined;
    let type = '';
    for (const [name, value] of capture.headers) {
      const lower = name.toLowerCase();
      if (lower === EXECUTION_HEADER) continue;
      if (lower === 'content-encoding') encoding = value;
      if (lower === 'content-type') type = value;
      headers.push([name, isSecretName(lower) ? REDACTED : this.text(value)]);
    }
    const { body, truncated } = readable(capture, encoding, type);
    return { headers, body: this.text(body), size: capture.size, truncated };
  }

  reply(capture: ReplyCapture): Reply {
    const { headers, body, size, truncated } = this.message(capture);
    return { headers, body, size, truncated, result: capture.result, class: capture.class };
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
