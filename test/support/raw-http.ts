// Peers that speak in exact bytes, for what an HTTP library would hide or refuse to send.
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { EventEmitter, once } from 'node:events';
import { dial, listen } from './proxied';

/** Gathers what a socket receives, and how its peer finished: `end` or `reset`. */
function overhear(socket) {
  const heard = { socket, text: '', closed: null };
  const news = new EventEmitter();
  const note = (change) => news.emit('change', Object.assign(heard, change));
  socket.on('data', (chunk) => note({ text: heard.text + chunk.toString('latin1') }));
  socket.on('end', () => note({ closed: heard.closed ?? 'end' }));
  socket.on('error', () => note({ closed: heard.closed ?? 'reset' }));
  const when = async (condition) => {
    while (!condition()) await once(news, 'change');
    return condition();
  };
  return Object.assign(heard, {
    send: (text) => socket.write(text, 'latin1'),
    hears: (text) => when(() => heard.text.includes(text)),
    closes: () => when(() => heard.closed),
    when,
  });
}

export const rawClient = async (port) => overhear(await dial(port));

/** A server that does nothing by itself. `next()` gives each connection as `overhear` does. */
export async function rawServer() {
  const waiting = [];
  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (socket) => waiting.push(overhear(socket)));
  const next = async () => {
    while (waiting.length === 0) await once(server, 'connection');
    return waiting.shift();
  };
  return { port: await listen(server), next };
}

/** Both ends of one connection that goes in at `port` and comes out at a `rawServer`. */
export async function bothEnds(port, server) {
  const client = await rawClient(port);
  return { client, server: await server.next() };
}

export const withoutMark = (text) => text.replace(/heckler-execution: .*\r\n/g, '');

export const get = (path, fields = '') => `GET ${path} HTTP/1.1\r\nHost: shop\r\n${fields}\r\n`;

export const post = (path, body, fields = '') =>
  `POST ${path} HTTP/1.1\r\nHost: shop\r\n${fields}Content-Length: ${body.length}\r\n\r\n${body}`;

export const ok = (body, fields = '') =>
  `HTTP/1.1 200 OK\r\n${fields}Content-Length: ${body.length}\r\n\r\n${body}`;

/** A real server. `handled` lists the requests that reached it whole; `handle` may answer them. */
export async function httpDependency(handle = receipt) {
  const handled = [];
  const server = createHttpServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const { method, url, headers } = request;
      const seen = { method, url, headers, body: Buffer.concat(chunks).toString() };
      response.sendDate = false;
      handle({ ...seen, number: handled.push(seen) }, response);
    });
  });
  server.keepAliveTimeout = 0;
  return { port: await listen(server), handled, server };
}

function receipt({ number, url }, response) {
  response.setHeader('Content-Type', 'application/json');
  response.end(JSON.stringify({ number, url }));
}
