import type { Type } from 'protobufjs/light';
import type { SidecarSettings } from '../../../wire/arming';
import { GRPC_STATUSES } from '../../../wire/protocols/grpc';
import type { Capture, ReplyCapture } from '../../recording/tap';
import { garble } from '../garble';
import { type Dialect, Http2Capture, substitute } from './dialect';
import { frame, framesOf, messagesAsJson, wholeMessagesAsJson } from './grpc-messages';
import { type HeaderField, Http2Head } from './head';
import type { Inflow, Http2Message, Patience } from './inflow';
import { type Signature, signatureOf } from './protos';

const NO_CALL = /^\/grpc\.(health|reflection|channelz)\./;
/** The verbs of methods that only read. Taking any other for a write errs on the safe side. */
const READ =
  /\/(?:[Bb]atch|[Ss]tream)?(?:[Gg]et|[Ll]ist|[Ff]ind|[Ss]earch|[Qq]uery|[Rr]ead|[Ff]etch|[Ll]ookup|[Dd]escribe|[Cc]ount|[Ww]atch|[Ee]xists|[Ii]s|[Hh]as|[Pp]ing)(?![a-z]|Or[A-Z]|And[A-Z])[^/]*$/;
/** The statuses whose HTTP equivalent is a 4xx. */
const CLIENT_ERRORS = new Set([1, 3, 5, 6, 7, 8, 9, 10, 11, 16].map((code) => GRPC_STATUSES[code]));
/** What a client makes of a reply that has no `grpc-status`, as from a gateway. */
const BY_HTTP_STATUS: Record<string, string> = {
  400: 'INTERNAL',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'UNIMPLEMENTED',
  429: 'UNAVAILABLE',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'UNAVAILABLE',
};
/** The result of a stream that has no status yet. */
const OPEN = 'OPEN';
/** A unary message is followed at once by the end of its stream. */
const GATHER_MS = 500;

export function isGrpc(head: Http2Head): boolean {
  return /^application\/grpc($|[+;])/.test(head.get('content-type') ?? '');
}

/** An RPC. Only protos can say beforehand which of the four kinds it is. */
export class GrpcDialect implements Dialect {
  private readonly path: string;
  private readonly signature: Signature | null;

  constructor(head: Http2Head, { protos }: SidecarSettings) {
    this.path = head.get(':path') ?? '';
    this.signature = protos ? signatureOf(protos, this.path) : null;
  }

  describe(): ReturnType<Dialect['describe']> {
    if (NO_CALL.test(this.path)) return null;
    const { streaming } = this.signature ?? {};
    return { protocol: 'grpc', operation: this.path, write: !READ.test(this.path), streaming };
  }

  requestCapture(request: Http2Message): Capture {
    return captureOf(request, this.signature?.request);
  }

  replyCapture(reply: Http2Message): ReplyCapture {
    const result = statusOf(reply);
    const failure = CLIENT_ERRORS.has(result) ? 'client-error' : 'server-error';
    return Object.assign(captureOf(reply, this.signature?.reply), {
      result,
      class: result === 'OK' || result === OPEN ? 'success' : failure,
      whole: reply.whole,
      streamed: result === OPEN || framesOf(reply.body).length > 1,
      wholeText: wholeMessagesAsJson(reply, this.signature?.reply),
    } as const);
  }

  patience(reply?: Http2Head): Patience {
    // A server may send its metadata before it has done the work.
    return { ms: GATHER_MS, fromFirstByte: reply !== undefined };
  }

  isEndless(request: Http2Message, reply: Http2Message | null): boolean {
    return this.signature?.streaming ?? (!request.complete || (reply?.size ?? 0) > 0);
  }

  isSingle(message: Inflow): boolean {
    return message.complete && framesOf(message.unsent).length <= 1;
  }

  /** Half of the bytes, but of a stream never less than its first message. */
  firstPart({ unsent }: Inflow): Promise<Buffer> {
    const [first, second] = framesOf(unsent);
    const least = first && second ? frame(first.bytes).length : 0;
    return Promise.resolve(unsent.subarray(0, Math.max(unsent.length >> 1, least)));
  }

  error(code = 'UNAVAILABLE'): Http2Message {
    const status = /^\d+$/.test(code) ? Number(code) : GRPC_STATUSES.indexOf(code);
    const fields: HeaderField[] = [
      [':status', '200'],
      ['content-type', 'application/grpc'],
      ['grpc-status', String(status)],
      ['grpc-message', (GRPC_STATUSES[status] ?? '').toLowerCase().replaceAll('_', ' ')],
    ];
    return substitute(Http2Head.of(fields, true), Buffer.alloc(0));
  }

  /** Every field goes missing. A message that has none becomes bytes that are no message. */
  garbled({ head, unsent, trailers }: Inflow): Http2Message | null {
    const [real] = framesOf(unsent);
    if (!real) return null;
    const wrong = Buffer.from(real.length > 0 ? '' : garble('').body);
    const fields = head.fields.filter(([name]) => name !== 'content-length');
    return substitute(Http2Head.of([[':status', '200'], ...fields]), frame(wrong), trailers);
  }
}

function captureOf(message: Http2Message, type: Type | undefined): Capture {
  return new Http2Capture(message, () => messagesAsJson(message, type));
}

function statusOf({ head, trailers, complete }: Http2Message): string {
  const code = (trailers ?? head).get('grpc-status');
  if (code !== undefined) return GRPC_STATUSES[Number(code)] ?? 'UNKNOWN';
  return BY_HTTP_STATUS[head.get(':status') ?? ''] ?? (complete ? 'UNKNOWN' : OPEN);
}
