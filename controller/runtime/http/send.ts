import { type Agent, type IncomingMessage, request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { pairsOf } from '../../../wire/pairs';
import type { RawReply, RawRequest } from '../../analysis/screening/fields';

const DECODERS: Record<string, (bytes: Buffer) => Buffer> = {
  gzip: unzipSync,
  deflate: unzipSync,
  br: brotliDecompressSync,
};

/** Sends a request with just these headers, `Host` among them. It follows no redirect. */
export async function send(
  origin: string,
  { method, target, headers, body }: RawRequest,
  options: { agent: Agent; signal: AbortSignal },
): Promise<RawReply> {
  const length = body.length > 0 || !/^(GET|HEAD)$/.test(method) ? `${body.length}` : undefined;
  const all = [...headers.flat(), ...(length === undefined ? [] : ['Content-Length', length])];
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    httpRequest(origin, { ...options, method, path: target, headers: all }, resolve)
      .on('error', reject)
      .end(body),
  );
  const bytes = await buffer(reply);
  const decode = bytes.length > 0 ? DECODERS[reply.headers['content-encoding'] ?? ''] : undefined;
  return {
    status: String(reply.statusCode),
    headers: pairsOf(reply.rawHeaders) as RawReply['headers'],
    body: decode?.(bytes) ?? bytes,
  };
}
