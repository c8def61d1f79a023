import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { type Channel, splice } from '../../transport/channel';
import { calleeOf, copyOf, fieldsOf, type Provider, type RealReply, serveCall } from './provider';

const UPLOAD_PATIENCE_MS = 10_000;
const LINGER_MS = 5000;
/** Whether a message is too sloppy or too large is for the two real ends to say. */
const LENIENT = { insecureHTTPParser: true, maxHeaderSize: 1024 * 1024 };

/** Serves HTTP/1 on `channel` in place of a host outside the stack. */
export function standInForHttp(channel: Channel, provider: Provider): void {
  const cut = (): void => channel.reset();
  const server = createServer({ ...LENIENT, requireHostHeader: false }, (asked, response) => {
    asked.on('error', () => {});
    response.sendDate = false;
    serveCall(provider, {
      authority: asked.headers.host,
      method: asked.method ?? '',
      target: asked.url ?? '',
      headers: fieldsOf(asked.rawHeaders),
      body: asked,
      patienceMs: UPLOAD_PATIENCE_MS,
      givenUp: leavingOf(channel, response),
      forward: (body) => forward(provider, asked, body, response),
      answer: ({ status, headers, body }) => {
        const own = ['Date', new Date().toUTCString()];
        if (!headers.some(([name]) => /^content-length$/i.test(name)))
          own.push('Content-Length', `${body.length}`);
        response.writeHead(status, [...headers.flat(), ...own]).end(body);
      },
      cut,
    }).catch(cut);
  });
  const leaveHttp = (asked: IncomingMessage, _socket: unknown, rest: Buffer): void =>
    void tunnel(provider, channel, asked, rest).catch(cut);
  // A caller that is done with sending still gets its reply.
  Object.assign(server, { httpAllowHalfOpen: true, keepAliveTimeout: 0 });
  server.on('upgrade', leaveHttp).on('connect', leaveHttp).on('clientError', cut);
  server.emit('connection', channel);
}

function leavingOf(channel: Channel, response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    if (channel.readableEnded) return resolve();
    channel.once('end', resolve).once('close', resolve);
    response.once('finish', () => channel.off('end', resolve).off('close', resolve));
  });
}

async function forward(
  provider: Provider,
  asked: IncomingMessage,
  body: Readable,
  response: ServerResponse,
): Promise<RealReply | null> {
  const real = await provider.dial();
  try {
    const sent = request({
      ...LENIENT,
      createConnection: () => real,
      method: asked.method,
      path: asked.url,
      headers: asked.rawHeaders,
    });
    body.pipe(sent.on('error', () => {}));
    // A caller that has given up gets no reply, but the next run's caller may wait for it.
    response.once('close', () => setTimeout(() => real.destroy(), LINGER_MS).unref());
    const answered = once(sent, 'response');
    real.resume();
    const [reply] = (await answered) as [IncomingMessage];
    const status = reply.statusCode ?? 0;
    const headers = fieldsOf(reply.rawHeaders);
    const copy = copyOf(reply);
    const passed = headers.filter(([name]) => !/^(connection|keep-alive)$/i.test(name));
    response.writeHead(status, reply.statusMessage, passed.flat()).flushHeaders();
    reply.pipe(response).once('unpipe', () => reply.resume());
    if (response.destroyed) reply.unpipe().resume();
    await finished(reply);
    const whole = copy();
    return whole ? { status, headers, body: whole, trailers: [] } : null;
  } finally {
    real.destroy();
  }
}

/** A WebSocket, or a tunnel through a proxy. */
async function tunnel(
  { gate, peer, dial }: Provider,
  channel: Channel,
  { method, url, httpVersion, headers, rawHeaders }: IncomingMessage,
  rest: Buffer,
): Promise<void> {
  const to = await calleeOf(gate, peer, headers.host);
  const what = method === 'CONNECT' ? 'a tunnel through a proxy' : 'a WebSocket';
  const mayPass = (await gate.isAllowed(to)) || (await gate.mayPassUnrecorded(to, what));
  if (!mayPass) return channel.reset();
  const real = await dial();
  const fields = fieldsOf(rawHeaders).map((field) => `${field.join(': ')}\r\n`);
  real.write(`${method} ${url} HTTP/${httpVersion}\r\n${fields.join('')}\r\n`, 'latin1');
  real.write(rest);
  splice(channel, real);
}
