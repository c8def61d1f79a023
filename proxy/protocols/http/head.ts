import { EXECUTION_HEADER } from '../../../wire/mark';
import type { CallHead } from '../../recording/tap';
import { isWrite } from './semantics';
import { signsMark } from './signature';

const isNamed = (written: string, name: string): boolean =>
  written.length === name.length && (written === name || written.toLowerCase() === name);

/** The start line and header fields of a message whose framing has already been checked. */
export class HttpHead {
  readonly startLine: string;
  readonly headers: [name: string, value: string][] = [];
  private readonly text: string;
  /** Where each line with the execution header begins and ends. */
  private readonly markLines: [from: number, to: number][] = [];

  constructor(readonly bytes: Buffer) {
    const text = (this.text = bytes.toString('latin1'));
    let at = 0;
    while (text[at] === '\r' || text[at] === '\n') at++;
    let end = text.indexOf('\n', at);
    this.startLine = text.slice(at, end).trimEnd();
    for (at = end + 1; (end = text.indexOf('\n', at)) > at + 1; at = end + 1) {
      const colon = text.indexOf(':', at);
      // RFC 9112 §5.2: a line that starts with white space continues the one before.
      const continued = text[at] === ' ' || text[at] === '\t' ? this.headers.at(-1) : undefined;
      if (continued) {
        continued[1] += ` ${text.slice(at, end).trim()}`;
        continue;
      }
      const name = text.slice(at, colon);
      this.headers.push([name, text.slice(colon + 1, end).trim()]);
      if (isNamed(name, EXECUTION_HEADER)) this.markLines.push([at, end + 1]);
    }
  }

  /** The first value of a field, whose name is given in lower case. */
  readonly get = (name: string): string | undefined => {
    for (const header of this.headers) {
      if (isNamed(header[0], name)) return header[1];
    }
    return undefined;
  };

  get opensEventStream(): boolean {
    return this.get('content-type')?.startsWith('text/event-stream') ?? false;
  }

  /** The same bytes but for the execution header: a value to set, null to remove it. */
  withMark(mark: string | null | undefined): Buffer {
    if (mark === undefined || signsMark(this.startLine, this.headers)) return this.bytes;
    let [kept, copied] = ['', 0];
    for (const [from, to] of this.markLines) {
      kept += this.text.slice(copied, from);
      copied = to;
    }
    const blank = this.text.endsWith('\r\n') ? '\r\n' : '\n';
    const line = mark === null ? '' : `${EXECUTION_HEADER}: ${mark}\r\n`;
    return Buffer.from(kept + this.text.slice(copied, -blank.length) + line + blank, 'latin1');
  }
}

export function describeRequest(head: HttpHead, upgrade: boolean): CallHead {
  const { startLine } = head;
  const space = startLine.indexOf(' ');
  const method = startLine.slice(0, space);
  const target = startLine.slice(space, startLine.lastIndexOf(' ')).trim();
  const question = target.indexOf('?');
  const path = question < 0 ? target : target.slice(0, question);
  return {
    protocol: 'http',
    operation: `${method} ${path}`,
    query: question < 0 ? undefined : target.slice(question + 1),
    write: isWrite(method),
    mark: head.get(EXECUTION_HEADER),
    traceparent: head.get('traceparent'),
    authority: head.get('host'),
    openEnded: head.get('transfer-encoding') !== undefined || head.get('expect') !== undefined,
    // Some clients offer h2c or TLS with every ordinary request, and few servers take it.
    streaming:
      (upgrade && !/^(h2c|TLS\/)/.test(head.get('upgrade') ?? '')) ||
      head.get('accept') === 'text/event-stream',
  };
}
