import type { SidecarSettings } from '../../../wire/arming';
import type { Capture, ReplyCapture } from '../../recording/tap';
import { classOf, isWrite } from '../http/semantics';
import { errorReply, garbledReply, type Substitute } from '../http/substitutes';
import { type Dialect, Http2Capture, substitute } from './dialect';
import { Http2Head } from './head';
import type { Http2Message, Patience } from './inflow';

/** RFC 9113 §8.2.2 forbids the fields that describe a connection. */
const NOT_CARRIED = /^(content-length|connection|keep-alive|transfer-encoding|upgrade|trailer)$/i;
const GATHER_MS = 2000;

/** An HTTP request that happens to travel on HTTP/2. Its faults are those of HTTP/1.1. */
export class PlainDialect implements Dialect {
  private readonly method: string;

  constructor(
    private readonly head: Http2Head,
    private readonly settings: SidecarSettings,
  ) {
    this.method = head.get(':method') ?? '';
  }

  describe(): ReturnType<Dialect['describe']> {
    const target = this.head.get(':path') ?? this.head.get(':authority') ?? '';
    const [path, query] = target.split(/\?(.*)/s);
    return {
      protocol: 'http',
      operation: `${this.method} ${path}`,
      query,
      write: isWrite(this.method),
      streaming: this.method === 'CONNECT' || this.head.get('accept') === 'text/event-stream',
    };
  }

  requestCapture(request: Http2Message): Capture {
    return new Http2Capture(request);
  }

  replyCapture(reply: Http2Message): ReplyCapture {
    const status = Number(reply.head.get(':status'));
    return Object.assign(new Http2Capture(reply), {
      result: String(status),
      class: classOf(status),
      whole: reply.whole,
    });
  }

  patience(reply?: Http2Head): Patience {
    return { ms: reply && this.opensStream(reply) ? 0 : GATHER_MS };
  }

  isEndless(_: Http2Message, reply: Http2Message | null): boolean {
    return reply !== null && this.opensStream(reply.head);
  }

  isSingle(message: Http2Message): boolean {
    return message.complete;
  }

  error(code: string | undefined): Http2Message {
    return this.render(errorReply(code, this.settings.errorReplies));
  }

  garbled({ head, body }: Http2Message): Http2Message {
    return this.render(garbledReply(Number(head.get(':status')), head.fields, body));
  }

  private opensStream(reply: Http2Head): boolean {
    return this.method === 'CONNECT' || /^text\/event-stream/.test(reply.get('content-type') ?? '');
  }

  private render({ status, headers, body }: Substitute): Http2Message {
    const content = Buffer.from(body);
    const bodiless = this.method === 'HEAD';
    const head = Http2Head.of(
      [
        [':status', String(status)],
        ...headers.filter(([name]) => !NOT_CARRIED.test(name)),
        ['content-length', String(content.length)],
      ],
      bodiless,
    );
    return substitute(head, bodiless ? Buffer.alloc(0) : content);
  }
}
