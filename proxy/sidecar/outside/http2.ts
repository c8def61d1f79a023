import { once } from 'node:events';
import {
  type ClientHttp2Session,
  connect,
  constants,
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Stream,
} from 'node:http2';
import type { Readable } from 'node:stream';
import type { Fields } from '../../../wire/outside';
import { isGrpc } from '../../protocols/http2/grpc';
import { messagesAsJson } from '../../protocols/http2/grpc-messages';
import { substitute } from '../../protocols/http2/dialect';
import { Http2Head } from '../../protocols/http2/head';
import type { Channel } from '../../transport/channel';
import { copyOf, type Provider, type RealReply, serveCall } from './provider';

/** An RPC that streams both ways waits for a reply before it ends its request. */
const STREAM_AFTER_MS = 2000;

/** Serves HTTP/2, and gRPC with it, on `channel` in place of a host outside the stack. */
export function standInForHttp2(channel: Channel, provider: Provider): void {
  let real: Promise<ClientHttp2Session> | undefined;
  const session = (): Promise<ClientHttp2Session> =>
    (real ??= provider.dial().then((socket) => {
      const forget = (): void => (real = undefined);
      return connect('http://provider', { createConnection: () => socket })
        .on('error', () => {})
        .on('goaway', forget)
        .on('close', forget);
    }));

  const caller = performServerHandshake(channel).on('error', () => {});
  channel.on('close', () => real?.then((open) => open.destroy()).catch(() => {}));
  caller.on(
    'stream',
    (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, flags: number, raw?: string[]) => {
      const head = new Http2Head(headers, flags, raw);
      const cut = (): void => stream.close(constants.NGHTTP2_INTERNAL_ERROR);
      serveCall(provider, {
        authority: head.get(':authority'),
        method: head.get(':method') ?? '',
        target: head.get(':path') ?? '',
        headers: head.fields,
        body: stream.on('error', () => {}),
        patienceMs: STREAM_AFTER_MS,
        readBody: isGrpc(head)
          ? (bytes) => messagesAsJson(substitute(head, bytes), undefined)
          : undefined,
        forward: async (body) => forward(await session(), head, body, stream),
        answer: (reply) => answer(stream, reply),
        cut,
      }).catch(cut);
    },
  );
}

async function forward(
  session: ClientHttp2Session,
  head: Http2Head,
  body: Readable,
  caller: ServerHttp2Stream,
): Promise<RealReply | null> {
  const sent = session.request(head.outgoing(), { endStream: head.endsStream });
  if (!head.endsStream) body.pipe(sent);
  caller.on('aborted', () => sent.close(constants.NGHTTP2_CANCEL));
  let reply: Omit<RealReply, 'body'> | undefined;
  const copy = copyOf(sent);
  sent.on('error', () => {});
  sent.on('trailers', (fields: IncomingHttpHeaders, flags: number, raw?: string[]) => {
    reply?.trailers.push(...new Http2Head(fields, flags, raw).fields);
  });
  sent.on('response', (fields: IncomingHttpHeaders, flags: number, raw?: string[]) => {
    const { fields: headers, endsStream } = new Http2Head(fields, flags, raw);
    reply = { status: Number(fields[':status']), headers, trailers: [] };
    if (respond(caller, reply, endsStream)) sent.pipe(caller);
  });
  await Promise.race([once(sent, 'end'), once(sent, 'close')]);
  if (!reply || sent.rstCode) throw new Error('The host cut the stream.');
  const whole = copy();
  return whole && { ...reply, body: whole };
}

function answer(caller: ServerHttp2Stream, reply: RealReply): void {
  const endsStream = reply.body.length + reply.trailers.length === 0;
  if (respond(caller, reply, endsStream)) caller.end(reply.body);
}

/** Sends the head, and says whether a body is to follow. The trailers are read once that has. */
function respond(
  caller: ServerHttp2Stream,
  { status, headers, trailers }: Omit<RealReply, 'body'>,
  endsStream: boolean,
): boolean {
  if (caller.closed || caller.destroyed) return false;
  const outgoing = (fields: Fields): IncomingHttpHeaders =>
    Http2Head.of(fields).outgoing() as IncomingHttpHeaders;
  caller.respond(outgoing([[':status', `${status}`], ...headers]), {
    endStream: endsStream,
    waitForTrailers: !endsStream,
  });
  caller.once('wantTrailers', () => caller.sendTrailers(outgoing(trailers)));
  return !caller.writableEnded;
}
