import type { SidecarSettings } from '../../../wire/arming';
import { CAPTURE_LIMIT, GATHER_LIMIT } from '../../../wire/call';
import type { CallHead, Capture, ReplyCapture } from '../../recording/tap';
import { type ApiCall, bodyMayNameCall, nameAfterApi } from '../http/apis';
import { NO_BODY } from '../http/capture';
import { EVENTS_TO_GATHER, eventsIn, firstPartOf, MOST_PIECES } from '../http/partial-reply';
import { classOfReply, isWrite } from '../http/semantics';
import { errorReply, garbledReply, type Substitute } from '../http/substitutes';
import { type Dialect, Http2Capture, substitute } from './dialect';
import { Http2Head } from './head';
import type { Http2Message, Inflow, Patience } from './inflow';

/** RFC 9113 §8.2.2 forbids the fields that describe a connection. */
const NOT_CARRIED = /^(content-length|connection|keep-alive|transfer-encoding|upgrade|trailer)$/i;
const GATHER_MS = 2000;

/** An HTTP request that happens to travel on HTTP/2. Its faults are those of HTTP/1.1. */
export class PlainDialect implements Dialect {
  private readonly method: string;
  private api: ApiCall | null = null;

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

  name(head: CallHead, request: Inflow): Promise<void> | void {
    const nameBy = (body: Buffer): void => {
      this.api = nameAfterApi(head, this.head.get, body);
    };
    if (!bodyMayNameCall(head.operation, this.head.get)) return nameBy(NO_BODY);
    return request
      .gather(CAPTURE_LIMIT, this.patience())
      .then(() => nameBy(request.complete ? request.body : NO_BODY));
  }

  requestCapture(request: Http2Message): Capture {
    return new Http2Capture(request);
  }

  replyCapture(reply: Http2Message): ReplyCapture {
    const status = Number(reply.head.get(':status'));
    const capture = new Http2Capture(reply);
    return Object.assign(capture, {
      result: String(status),
      class: classOfReply(status, capture, this.api),
      whole: reply.whole,
      streamed: this.opensStream(reply.head) || reply.size > GATHER_LIMIT,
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

  async firstPart(reply: Inflow): Promise<Buffer> {
    const isStream = this.opensStream(reply.head);
    for (let pieces = 0; isStream && pieces < MOST_PIECES; pieces++) {
      const { size, unsent } = reply;
      if (eventsIn(unsent) >= EVENTS_TO_GATHER) break;
      await reply.gather(size, { ms: GATHER_MS });
      if (reply.size === size) break;
    }
    return firstPartOf(reply.unsent, isStream);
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
