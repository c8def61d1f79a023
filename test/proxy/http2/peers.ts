// A node:http2 server and client for the suites on plain HTTP/2.
import { connect, createServer } from 'node:http2';
import { listen } from '../../support/proxied';

export const closed = (stream) => new Promise((resolve) => stream.once('close', resolve));
export const respond = (stream, headers, options) =>
  stream.respond(headers, { sendDate: false, ...options });

export const serve = (handle) =>
  listen(
    createServer().on('stream', (stream, ...rest) =>
      handle(
        stream.on('error', () => {}),
        ...rest,
      ),
    ),
  );

/** Answers with all that it was sent, apart from the port and the mark. */
export function mirror(stream, headers, _, raw) {
  const fields = raw
    .flatMap((name, at) => (at % 2 ? [] : [`${name}: ${raw[at + 1]}`]))
    .filter((field) => !/^(:authority|heckler-execution)/.test(field));
  const seen = { fields, body: '' };
  stream.on('data', (bytes) => (seen.body += bytes));
  stream.on('trailers', (trailers) => (seen.trailers = { ...trailers }));
  stream.on('end', () => {
    if (stream.destroyed) return;
    const status = Number(/^\/status\/(\d+)/.exec(headers[':path'])?.[1] ?? 200);
    if (headers['x-hint']) stream.additionalHeaders({ ':status': 103, link: '</a>' });
    respond(
      stream,
      { ':status': status, 'set-cookie': ['a=1', 'b=2'], 'x-twice': ['1', '2'] },
      { waitForTrailers: true },
    );
    stream.on('wantTrailers', () => stream.sendTrailers({ 'x-checksum': '7' }));
    if (stream.writable) stream.end(JSON.stringify(seen));
  });
}

const sessions = [];
afterEach(() => sessions.splice(0).forEach((session) => session.destroy()));

export function sessionTo(port) {
  sessions.push(connect(`http://127.0.0.1:${port}`).on('error', () => {}));
  return sessions.at(-1);
}

/** Resolves with all that a stream receives, and the code that it was closed with. */
export async function outcomeOf(stream) {
  const seen = { heads: [], body: '' };
  const head = (_, __, raw) => seen.heads.push(raw.join(' '));
  stream
    .on('headers', head)
    .on('response', head)
    .on('trailers', head)
    .on('error', () => {});
  await closed(stream.setEncoding('latin1').on('data', (text) => (seen.body += text)));
  return { ...seen, code: stream.rstCode };
}

export function post(session, body, headers = {}) {
  const stream = session.request(
    { ':method': 'POST', ':path': '/orders?a=1', ...headers },
    { waitForTrailers: true },
  );
  stream.on('wantTrailers', () => stream.sendTrailers({ 'x-sum': '3' })).end(body);
  return outcomeOf(stream);
}
