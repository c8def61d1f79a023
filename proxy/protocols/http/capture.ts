import { CAPTURE_LIMIT, GATHER_LIMIT, type ReplyClass } from '../../../wire/call';
import type { Capture, ReplyCapture } from '../../recording/tap';
import type { WholeBody } from '../../recording/whole-body';
import type { ApiCall } from './apis';
import type { HttpHead } from './head';
import { classOfReply } from './semantics';

export const NO_BODY = Buffer.alloc(0);

/** A message as far as it has arrived. */
export class MessageCapture implements Capture {
  readonly headers: Capture['headers'];
  size = 0;
  complete = false;
  private readonly parts: Buffer[] = [];

  constructor(readonly head: HttpHead) {
    this.headers = head.headers;
  }

  add(chunk: Buffer, from: number, to: number): void {
    const room = CAPTURE_LIMIT - this.size;
    if (room > 0) this.parts.push(chunk.subarray(from, Math.min(to, from + room)));
    this.size += to - from;
  }

  get body(): Buffer {
    return this.parts.length > 1 ? Buffer.concat(this.parts) : (this.parts[0] ?? NO_BODY);
  }

  get truncated(): boolean {
    return !this.complete || this.size > CAPTURE_LIMIT;
  }
}

export class HttpReplyCapture extends MessageCapture implements ReplyCapture {
  readonly result: string;

  constructor(
    head: HttpHead,
    status: number,
    private readonly api: ApiCall | null,
    readonly whole?: WholeBody,
  ) {
    super(head);
    this.result = String(status);
  }

  get class(): ReplyClass {
    return classOfReply(Number(this.result), this, this.api);
  }

  get streamed(): boolean {
    return !this.complete || this.size > GATHER_LIMIT;
  }

  override add(chunk: Buffer, from: number, to: number): void {
    super.add(chunk, from, to);
    this.whole?.add(chunk.subarray(from, to));
  }
}
