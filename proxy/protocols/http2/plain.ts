import type { SidecarSettings } from '../../../wire/arming';
import type { Capture, ReplyCapture } from '../../protocol';
import { classOf, isWrite } from '../http/semantics';
import { errorReply, garbledReply, type Substitute } from '../http/substitutes';
import { type Dialect, MessageCapture, substitute } from './dialect';
import { Head } from './head';
import type { Message, Patience } from './inflow';

/** RFC 9113 §8.2.2 forbids the fields that describe a connection. */
const NOT_CARRIED = /^(content-length|connection|keep-alive|transfer-encoding|upgrade|trailer)$/i;
const GATHER_MS = 2000;

/** An HTTP request that happens to travel on HTTP/2. Its faults are those of HTTP/1.1. */
export class PlainDialect implements Dialect {
  private readonly method: string;

  constructor(
    private readonly head: Head,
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

  requestCapture(request: Message): Capture {
    return new MessageCapture(request);
  }

  replyCapture(reply: Message): ReplyCapture {
    const status = Number(reply.head.get(':status'));
    return Object.assign(new MessageCapture(reply), {
      result: String(status),
      class: classOf(status),
    });
  }

  patience(reply?: Head): Patience {
    return { ms: reply && this.opensStream(reply) ? 0 : GATHER_MS };
  }

  isEndless(_: Message, reply: Message | null): boolean {
    return reply !== null && this.opensStream(reply.head);
  }

  isSingle(message: Message): boolean {
    return message.complete;
  }

  error(code: string | undefined): Message {
    return this.render(errorReply(code, this.settings.errorReplies));
  }

  garbled({ head, body }: Message): Message {
    return this.render(garbledReply(Number(head.get(':status')), head.fields, body));
  }

  private opensStream(reply: Head): boolean {
    return this.method === 'CONNECT' || /^text\/event-stream/.test(reply.get('content-type') ?? '');
  }

  private render({ status, headers, body }: Substitute): Message {
    const content = Buffer.from(body);
    const bodiless = this.method === 'HEAD';
    const head = Head.of(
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
