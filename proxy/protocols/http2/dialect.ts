import type { CallHead, Capture, ReplyCapture } from '../../recording/tap';
import type { Http2Head } from './head';
import type { Inflow, Http2Message, Patience } from './inflow';

/** What differs between a plain HTTP request and an RPC, for one stream. */
export interface Dialect {
  /** Null when the request is no call, such as a health check. */
  describe(): Pick<CallHead, 'protocol' | 'operation' | 'query' | 'write' | 'streaming'> | null;
  /** Completes the head from the request itself. A promise, when that has yet to arrive. */
  name?(head: CallHead, request: Inflow): Promise<void> | void;
  requestCapture(request: Http2Message): Capture;
  replyCapture(reply: Http2Message): ReplyCapture;
  /** How long to wait for the end of a body, before taking it for a stream. */
  patience(reply?: Http2Head): Patience;
  /** Whether a call that is still open after a while is a stream, and not just slow. */
  isEndless(request: Http2Message, reply: Http2Message | null): boolean;
  /** Whether this is a whole request or reply of the kind that can be garbled or delivered twice. */
  isSingle(message: Inflow): boolean;
  /** The part of a reply's body that the caller gets before a cut or a stall. */
  firstPart(reply: Inflow): Promise<Buffer>;
  error(code: string | undefined): Http2Message;
  /** Null when the reply has no body to get wrong. */
  garbled(reply: Inflow): Http2Message | null;
}

/** A reply that the dependency never gave. */
export function substitute(
  head: Http2Head,
  body: Buffer,
  trailers: Http2Head | null = null,
): Http2Message {
  return { head, body, size: body.length, trailers, complete: true };
}

/** A view of a message that is read only when evidence is wanted, by when more may have arrived. */
export class Http2Capture implements Capture {
  constructor(
    private readonly message: Http2Message,
    private readonly decode: (message: Http2Message) => Buffer | string = ({ body }) => body,
  ) {}

  get headers(): Capture['headers'] {
    const { head, trailers } = this.message;
    return trailers ? [...head.fields, ...trailers.fields] : head.fields;
  }

  get body(): Buffer | string {
    return this.decode(this.message);
  }

  get size(): number {
    return this.message.size;
  }

  get truncated(): boolean {
    return this.message.size > this.message.body.length;
  }
}
