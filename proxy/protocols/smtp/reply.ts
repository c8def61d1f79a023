import { CAPTURE_LIMIT, type ReplyClass } from '../../../wire/call';
import type { ReplyCapture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';
import type { InjectedError } from '../ordered/exchange';
import { type Flow, Unreadable } from '../ordered/flow';
import { wordsFor } from '../server-words';

export interface SmtpReply {
  code: string;
  /** Every line, with its code. */
  text: string;
}

/** RFC 5321 §4.2.1: a hyphen after the code announces another line. */
export async function readReply(replies: Flow): Promise<SmtpReply> {
  for (let text = ''; ;) {
    const line = (await replies.line()).toString();
    text += line;
    if (!/^[2-5]\d\d[- \r\n]/.test(line) || replies.withheld >= CAPTURE_LIMIT) {
      throw new Unreadable('malformed SMTP');
    }
    if (line[3] !== '-') return { code: line.slice(0, 3), text };
  }
}

export function isPositive({ code }: SmtpReply): boolean {
  return code.startsWith('2');
}

const FAILURES: Record<string, ReplyClass> = { 4: 'server-error', 5: 'client-error' };

export function captureReply({ code, text }: SmtpReply): ReplyCapture {
  return {
    ...captureJson({ text: clip(text.trimEnd()) }, Buffer.byteLength(text)),
    result: code,
    class: FAILURES[code.charAt(0)] ?? 'success',
  };
}

export function refusal(code = '451'): InjectedError {
  const text = `${code} ${code.charAt(0)}.3.0 ${wordsFor('smtp', code)}\r\n`;
  // RFC 5321 §3.8: 421 announces that the server is closing the connection.
  return {
    bytes: Buffer.from(text),
    capture: captureReply({ code, text }),
    closes: code === '421',
  };
}
